#!/bin/sh
# Usage: tests/unit/arrays/fuzz.sh BUILD csv|market|npy|idx|gzip|zip [SECONDS], where BUILD has been built.
# Needs clang and its libFuzzer (Debian: libclang-rt-dev). Copy what it finds into
# tests/fixtures/arrays/corpus/.
set -eu
here=$(dirname "$0")
bench=$here/../../../bench
work=$1/fuzz-$2
mkdir -p "$work/corpus"
clang -std=c11 -D_GNU_SOURCE -DHAVE_ZLIB -g -O1 -fno-sanitize-recover=all \
    -fsanitize=fuzzer,address,undefined,float-cast-overflow -I"$bench" -I"$bench/include" \
    "$here/fuzz_input.c" "$bench"/io/arrays/*.c "$bench/support/csv.c" "$bench/support/encoding.c" \
    "$bench/workloads/columns.c" "$1/bench/libharness.a" "$1/bench/libsupport.a" \
    "$(cc -print-file-name=libgomp.so)" -lz -lm -o "$work/fuzz"
"$work/fuzz" -max_total_time="${3:-60}" -max_len=600 -timeout=10 -artifact_prefix="$work/" \
    "$work/corpus" "$here/../../fixtures/arrays/corpus/$2"
