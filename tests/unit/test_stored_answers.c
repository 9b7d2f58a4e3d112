/* `ask`'s answer at every stored point of the folders that are named. With --print first, it
 * lists them for the browser's test. */
#include "commands/ask/lookup.h"
#include "expect.h"
#include "report/answer/answer.h"
#include "support/macros.h"
#include "workloads/registry.h"

#include <stdlib.h>

static Registry registry;

static char *text_of(const Answer *answer) {
    char *text = NULL;
    size_t bytes = 0;
    FILE *out = open_memstream(&text, &bytes);
    EXPECT(print_answer(out, answer, answer->is_interpolated, answer_lists_empty(), FORMAT_TABLE,
                        &(Error){0}));
    fclose(out);
    return text;
}

static void check_text(const Answer *answer) {
    static const char *const holes[] = {"?", "nan", "inf", " is -", " is .", "  .", "No GPU"};
    char *text = text_of(answer);
    size_t lines = 0;
    for (const char *at = text; *at; at++)
        lines += *at == '\n';
    EXPECT_FOR(text, lines <= 44);
    for (size_t i = 0; i < COUNT_OF(holes); i++)
        EXPECT_FOR(text, !strstr(text, holes[i]));
    free(text);
}

static const Answer *look_up(const Analysis *stored, const WantedCase *wanted) {
    static Lookup lookup;
    lookup_answer(stored, registry_workload(&registry, wanted->key.workload), wanted,
                  nearest_case(stored, wanted), &lookup);
    return &lookup.answer;
}

static void check_point(const Analysis *stored, const Point *point) {
    WantedCase wanted = {.key = point->best[MODE_HOST]->timing->key};
    const Answer *answer = look_up(stored, &wanted);
    EXPECT_TEXT(answer->differs.text, "");
    check_text(answer);
    wanted.key.calls = 1;
    check_text(look_up(stored, &wanted));
    wanted.key.keep = KEEP_ALL;
    check_text(look_up(stored, &wanted));
}

/* With the CPU's best thread count, and with one thread where that was timed. */
static void print_point(const Analysis *stored, const Curve *curve, const Point *point) {
    WantedCase wanted = {.key = point->best[MODE_HOST]->timing->key};
    for (wanted.threads = 0; wanted.threads <= 1; wanted.threads++) {
        const Answer *answer = look_up(stored, &wanted);
        const Curve *hot = curve->situations[SITUATION_HOT];
        if (answer->differs.text[0] || !is_headline(stored, hot ? hot : curve))
            continue;
        printf("%s|%s|%zu|%zu\n", curve_label(hot ? hot : curve).text,
               situation_names[curve->key.situation], point->position, wanted.threads);
        EXPECT(print_answer(stdout, answer, false, answer_lists_empty(), FORMAT_CSV, &(Error){0}));
    }
}

static bool has_both_sides(const Point *point) {
    return point->best[MODE_HOST] &&
           (point->best[MODE_PAGEABLE] || point->best[MODE_TUNED] || point->best[MODE_RESIDENT]);
}

int main(int count, char **folders) {
    bool prints = count > 1 && same(folders[1], "--print");
    registry_start(&registry);
    for (int i = 1 + prints; i < count; i++) {
        Analysis stored;
        size_t points = 0;
        if (!analysis_open(&stored, folders[i], &(Error){0}))
            return 1;
        FOR_EACH_CURVE (curve, &stored) {
            FOR_EACH_POINT (point, curve) {
                if (!has_both_sides(point))
                    continue;
                if (prints)
                    print_point(&stored, curve, point);
                else
                    check_point(&stored, point);
                points++;
            }
        }
        EXPECT(points > 0);
        analysis_close(&stored);
    }
    return conclude();
}
