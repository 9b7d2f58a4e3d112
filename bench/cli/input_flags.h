/* The flags that say how to read --input. Each is given once, or once for each input. */
#ifndef CLI_INPUT_FLAGS_H
#define CLI_INPUT_FLAGS_H

#include "io/arrays/choices.h"
#include "request.h"

/* Fills in what the flags say of one input. */
bool input_flags_choose(const Request *request, size_t input, InputChoices *choices, Error *error);
/* Fails if a flag is given neither once nor once for each input, or with no input at all. */
bool input_flags_check(const Request *request, Error *error);
/* " header='yes'", and so on: the same only for the same flags. */
LongString input_flags_text(const Request *request);

#endif
