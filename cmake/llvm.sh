#!/bin/sh
# Installs what `try` needs, on Debian or Ubuntu: LLVM 19 or newer, with clang,
# flang and libomp. It never removes a package.
set -u
# shellcheck source=cmake/apt.sh
. "$(dirname "$0")/apt.sh"

versions=$(seq 19 40)

has_libomp() {
    for header in /usr/lib/llvm-*/lib/clang/*/include/omp.h; do
        [ -e "$header" ] && return
    done
    return 1
}

has_llvm() {
    [ -x "$1/bin/clang" ] && [ -e "$1/include/llvm-c/Core.h" ] &&
        { [ -x "$1/bin/flang" ] || [ -x "$1/bin/flang-new" ]; }
}

# The oldest that is on offer, which is the one that has been tried most.
version_on_offer() {
    for version in $versions; do
        apt-cache show "flang-$version" 2>/dev/null | grep -q . && echo "$version" && return
    done
    return 1
}

# The versions of libomp exclude each other, and any will do. So the one that is there stays.
packages_for() {
    libomp=$(dpkg-query -W -f '${db:Status-Status} ${Package}\n' 'libomp5-*' 2>/dev/null |
        sed -n 's/^installed libomp5-\([0-9]*\).*/\1/p' | head -n 1)
    printf 'clang-%s flang-%s llvm-%s-dev' "$1" "$1" "$1"
    has_libomp || printf ' libomp-%s-dev' "${libomp:-$1}"
    has c++ || printf ' g++'
    has gfortran || printf ' gfortran'
}

for version in $versions; do
    has_llvm "/usr/lib/llvm-$version" && has_libomp && has c++ && has gfortran && exit 0
done

if may_install; then
    apt_get update
    if version=$(version_on_offer); then
        packages=$(packages_for "$version")
        echo "llvm: installing $packages (BREAKEVEN_INSTALL=no turns this off)"
        # shellcheck disable=SC2086 # the list is meant to split
        install_packages $packages && exit 0
    fi
elif version=$(version_on_offer); then
    echo "llvm: as root, run: apt-get install --no-remove $(packages_for "$version")"
fi
echo "llvm: not installed. It also comes from conda-forge, without root: see docs/install.md."
exit 1
