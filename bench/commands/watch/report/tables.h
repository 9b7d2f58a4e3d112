/* The tables that the screen and the page share. Each one's footnote defines its terms. */
#ifndef WATCH_REPORT_TABLES_H
#define WATCH_REPORT_TABLES_H

#include "commands/watch/analysis/gains.h"
#include "report/table.h"

/* A package with under 1% of the time has no row of its own, nor a bar. */
typedef struct {
    const char *name;
    double seconds;
    LongString parts; /* "FFTs 26%, sorts 9.0%" */
    bool is_unseen;
} PackageRow;

enum { MAX_PACKAGE_ROWS = 10 };

/* The time that was not seen comes last. Returns how many there are. */
size_t package_rows(const Gains *gains, size_t most_parts, PackageRow rows[MAX_PACKAGE_ROWS]);

/* The library calls that the user makes, and the regions in the user's own code. */
Table calls_table(const Gains *gains, size_t most_rows);
Table regions_table(const Gains *gains, size_t most_rows);

#endif
