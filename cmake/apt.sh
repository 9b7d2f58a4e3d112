# shellcheck shell=sh
# What setup.sh and llvm.sh share: Debian's and Ubuntu's packages, installed without a question.

has() {
    command -v "$1" >/dev/null 2>&1
}

# As root or with sudo that needs no password, and unless BREAKEVEN_INSTALL=no.
may_install() {
    [ "${BREAKEVEN_INSTALL:-yes}" != no ] && has apt-get &&
        { [ "$(id -u)" = 0 ] || sudo -n true 2>/dev/null; }
}

apt_get() {
    set -- env DEBIAN_FRONTEND=noninteractive apt-get -qq -y -o Acquire::Retries=0 \
        -o Acquire::http::Timeout=15 "$@"
    if [ "$(id -u)" = 0 ]; then "$@"; else sudo -n "$@"; fi
}

# It fails sooner than remove a package.
install_packages() {
    apt_get --no-install-recommends --no-remove install "$@" >/dev/null
}
