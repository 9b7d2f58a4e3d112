#!/bin/sh
# Installs what is missing, on Debian or Ubuntu, as root or with sudo that needs no password.
# Otherwise, or with BREAKEVEN_INSTALL=no, it names the command and carries on.
# Each package is tried once for a build folder, which is $BUILD or else build/.
# Arguments are further programs to look for, each named as its package is.
set -u
# shellcheck source=cmake/apt.sh
. "$(dirname "$0")/apt.sh"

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
has_library '(openblas[op]?|mkl_rt|blis(-mt|o|p)?|flexiblas)' || missing="$missing libopenblas0"
has_library fftw3f_omp || missing="$missing libfftw3-single3"
has_library fftw3_omp || missing="$missing libfftw3-double3"
has_library '(lapack|openblas[op]?|mkl_rt|flexiblas)' || missing="$missing liblapack3"
has_header json-c/json.h || missing="$missing libjson-c-dev"
has_header zlib.h || missing="$missing zlib1g-dev"
for program in "$@"; do
    has "$program" || missing="$missing $program"
done
[ -n "$missing" ] || exit 0

tried=${BUILD:-build}/setup-tried.txt
untried=""
for package in $missing; do
    grep -qxF "$package" "$tried" 2>/dev/null || untried="$untried $package"
done

# shellcheck disable=SC2086 # the list is meant to split
if [ -n "$untried" ] && may_install; then
    echo "setup: installing$untried (BREAKEVEN_INSTALL=no turns this off)"
    mkdir -p "$(dirname "$tried")" && printf '%s\n' $untried >>"$tried"
    apt_get update
    install_packages $untried && exit 0
fi
echo "setup: carrying on without$missing; only a C compiler, OpenMP and CMake are required."
echo "setup: on Debian or Ubuntu, run: sudo apt-get install$missing"
