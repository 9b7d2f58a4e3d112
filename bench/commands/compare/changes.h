/* What differs between two runs of one machine. */
#ifndef COMPARE_CHANGES_H
#define COMPARE_CHANGES_H

#include "core/analysis/analysis.h"

typedef enum {
    CHANGE_UNKNOWN,
    CHANGE_FASTER,
    CHANGE_SAME,
    CHANGE_SLOWER, /* this and all after it are regressions */
    CHANGE_WRONG,
    CHANGE_FAILED,
    CHANGE_TOO_SLOW,
    CHANGE_ABSENT,
} ChangeKind;

/* Of one mode at one point of a sweep. */
typedef struct {
    const Curve *curve;
    size_t position;
    Mode mode;
    ChangeKind kind;
    double ratio;         /* the second run's time / the first's; NaN without both */
    const Timing *timing; /* the second run's row, if that is what is wrong or failed */
} Change;

/* Points into the two analyses. */
typedef struct {
    Change *changes; /* sweep after sweep */
    size_t count;
    size_t regressions;
    bool overlap; /* both runs tried some problem */
} Changes;

/* Free them even if this fails. */
bool changes_find(const Analysis *before, const Analysis *after, Changes *changes, Error *error);
void changes_free(Changes *changes);

#endif
