#ifndef TESTS_MODELS_FUZZ_H
#define TESTS_MODELS_FUZZ_H

#include <stddef.h>
#include <stdint.h>

/* libFuzzer's entry. Aborts if a reader breaks a promise. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes);

#endif
