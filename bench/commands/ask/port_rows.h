/* The ways in which a case is commonly ported, well or badly, and what each takes. */
#ifndef ASK_PORT_ROWS_H
#define ASK_PORT_ROWS_H

#include "core/analysis/answer.h"

typedef enum {
    ROW_KEPT,
    ROW_GOOD_PORT,
    ROW_PLAIN_COPIES,
    ROW_PLAIN_KERNEL,
    ROW_MANAGED,
    ROW_COPIES_EACH_STEP,
    ROW_LAUNCH_EACH_ITEM,
    ROW_START_UP,
    GPU_ROW_COUNT,

    ROW_BEST_CPU = GPU_ROW_COUNT,
    ROW_ONE_THREAD,
    ROW_PLAIN_THREADS,
    ROW_PLAIN_SERIAL,
    ROW_COUNT,
} RowKind;

typedef struct {
    double seconds;     /* NaN if the case has no such row */
    double low, high;   /* a time between these resembles it */
    bool is_worked_out; /* from several measurements, or from those of another size */
} PortRow;

/* The user's case has that many times the work and the bytes of the answer's. */
typedef struct {
    double work, bytes;
    size_t items; /* that a port might launch one by one */
    size_t steps; /* between which it might copy; 0 if the workload has none */
} CaseScale;

CaseScale case_scale(const Workload *workload, const CaseKey *key, double work, double bytes);
/* The answer must have a GPU. */
void port_rows_of(const Answer *answer, CaseScale scale, PortRow rows[ROW_COUNT]);
/* Of the rows from `first` to before `end`, the nearest that the time resembles; or `end`. */
RowKind row_resembled(const PortRow *rows, RowKind first, RowKind end, double seconds);

static inline bool resembles(PortRow row, double seconds) {
    return seconds >= row.low && seconds <= row.high;
}

#endif
