/* The plan behind `try`, once the whole function has its answer: its loops one by one. */
#ifndef PLAN_PARTS_H
#define PLAN_PARTS_H

#include "analysis/porting.h"
#include "loops/study.h"
#include "run.h"

bool parts_measure(const Machine *machine, const Job *job, LoopStudy *study, const Answer *answer,
                   double allowed_s, Porting *porting, Error *error);

#endif
