/* A failed expectation is printed and counted, and the test goes on. */
#ifndef TESTS_EXPECT_H
#define TESTS_EXPECT_H

#include "support/text.h"

#include <math.h>

enum { SKIPPED = 77 };

static int expectations, disappointments;

static inline bool expect_at(bool met, const char *file, int line, const char *what,
                             const char *detail) {
    expectations++;
    disappointments += !met;
    if (!met)
        fprintf(stderr, "%s:%d: expected %s [%s]\n", file, line, what, detail);
    return met;
}

static inline bool expect_near_at(double found, double wanted, double share, const char *file,
                                  int line, const char *what) {
    return expect_at(fabs(found - wanted) <= share * fabs(wanted), file, line, what,
                     short_string("%g is not %g", found, wanted).text);
}

static inline bool expect_text_at(const char *found, const char *wanted, const char *file,
                                  int line) {
    return expect_at(same(found, wanted), file, line, wanted, found);
}

#define EXPECT(condition) expect_at(condition, __FILE__, __LINE__, #condition, "")
#define EXPECT_FOR(detail, condition) expect_at(condition, __FILE__, __LINE__, #condition, detail)
#define EXPECT_NEAR(found, wanted, share)                                                          \
    expect_near_at(found, wanted, share, __FILE__, __LINE__, #found)
#define EXPECT_TEXT(found, wanted) expect_text_at(found, wanted, __FILE__, __LINE__)

static inline int conclude(void) {
    printf("%d of %d expectations met\n", expectations - disappointments, expectations);
    return disappointments > 0 || expectations == 0;
}

#endif
