/* Times each loop of a tried function, once the whole function has its answer. */
#ifndef TRY_PARTS_H
#define TRY_PARTS_H

#include "commands/try/function/study.h"
#include "core/plan/run.h"
#include "porting.h"

bool parts_measure(const Machine *machine, const Job *job, FunctionStudy *study,
                   const Answer *answer, double allowed_s, Porting *porting, Error *error);

#endif
