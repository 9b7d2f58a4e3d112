/* What the user should do first, given a whole program's answer. */
#ifndef TRY_PROGRAM_REPORT_FIRST_STEP_H
#define TRY_PROGRAM_REPORT_FIRST_STEP_H

#include "sentences.h"

LongString first_step_sentence(const ProgramAnswer *answer);

#endif
