#ifndef TESTS_FUZZ_INPUT_H
#define TESTS_FUZZ_INPUT_H

#include <stddef.h>
#include <stdint.h>

/* libFuzzer's entry point. It aborts on a fault. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes);

#endif
