/* Compares binary files: their reals one by one, and all else exactly. */
#ifndef TRY_PROGRAM_OUTPUT_BINARY_FILE_H
#define TRY_PROGRAM_OUTPUT_BINARY_FILE_H

#include "allowance.h"
#include "content.h"

typedef struct ExpectedBinary ExpectedBinary;

bool is_binary(Content content);

/* NULL if memory runs out. The baseline must outlast the result. */
ExpectedBinary *expected_binary_open(Content baseline);
void expected_binary_close(ExpectedBinary *expected);
void expected_binary_learn(ExpectedBinary *expected, Evidence evidence, Content one, Content other);
void expected_binary_check(const ExpectedBinary *expected, Content run, const FileCheck *check);

#endif
