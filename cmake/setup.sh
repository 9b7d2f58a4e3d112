#!/bin/sh
# Installs what is missing, on Debian or Ubuntu, as root or with sudo that needs no password.
# Otherwise, or with BREAKEVEN_INSTALL=no, it names the command and carries on.
# Arguments are further programs to look for, each named as its package is.
set -u

has() {
    command -v "$1" >/dev/null 2>&1
}

has_library() {
    PATH="$PATH:/sbin" ldconfig -p 2>/dev/null | grep -qE "lib$1\\.so"
}

has_header() {
    echo "#include <$1>" | "${CC:-cc}" -E -x c - >/dev/null 2>&1
}

missing=""
has "${CC:-cc}" || missing="$missing gcc libc6-dev"
has cmake || missing="$missing cmake"
if has nvcc && ! has c++; then missing="$missing g++"; fi
has gnuplot || missing="$missing gnuplot-nox"
has_library '(openblas|mkl_rt|blis)' || missing="$missing libopenblas0"
has_library fftw3f_omp || missing="$missing libfftw3-single3"
has_library fftw3_omp || missing="$missing libfftw3-double3"
has_library '(lapack|openblas|mkl_rt)' || missing="$missing liblapack3"
has_header json-c/json.h || missing="$missing libjson-c-dev"
has_header zlib.h || missing="$missing zlib1g-dev"
for program in "$@"; do
    has "$program" || missing="$missing $program"
done
[ -n "$missing" ] || exit 0

# shellcheck disable=SC2086 # the list is meant to split
install() {
    echo "setup: installing$missing (BREAKEVEN_INSTALL=no turns this off)"
    "$@" apt-get -qq -o Acquire::Retries=0 -o Acquire::http::Timeout=15 update
    "$@" env DEBIAN_FRONTEND=noninteractive apt-get -qq -y -o Acquire::Retries=0 \
        -o Acquire::http::Timeout=15 --no-install-recommends install $missing >/dev/null
}

if [ "${BREAKEVEN_INSTALL:-yes}" != no ] && has apt-get; then
    if [ "$(id -u)" = 0 ]; then
        install env && exit 0
    elif sudo -n true 2>/dev/null; then
        install sudo -n && exit 0
    fi
fi
echo "setup: carrying on without$missing; only a C compiler, OpenMP and CMake are required."
echo "setup: on Debian or Ubuntu, run: sudo apt-get install$missing"
