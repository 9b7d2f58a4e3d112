/* Compares text. The nth line of a shape is held to the baseline's nth of that shape, so lines of
 * different shapes may come in any order, as threads' prints do. */
#ifndef TRY_PROGRAM_OUTPUT_TEXT_FILE_H
#define TRY_PROGRAM_OUTPUT_TEXT_FILE_H

#include "allowance.h"
#include "content.h"

typedef struct ExpectedText ExpectedText;

/* NULL or false if memory runs out. The baseline must outlast the result. */
ExpectedText *expected_text_open(Content baseline);
void expected_text_close(ExpectedText *expected);
bool expected_text_learn(ExpectedText *expected, Evidence evidence, Content one, Content other);
bool expected_text_check(const ExpectedText *expected, Content run, const FileCheck *check);

#endif
