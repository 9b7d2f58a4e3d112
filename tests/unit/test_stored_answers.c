/* `ask`'s answer at every stored point of the folders that are named. */
#include "commands/ask/lookup.h"
#include "expect.h"
#include "report/answer/answer.h"
#include "workloads/registry.h"

#include <stdlib.h>

static size_t lines_of(const Answer *answer, bool swept) {
    char *text = NULL;
    size_t bytes = 0, lines = 0;
    FILE *out = open_memstream(&text, &bytes);
    EXPECT(print_answer(out, answer, swept, answer_lists_empty(), FORMAT_TABLE, &(Error){0}));
    fclose(out);
    for (size_t i = 0; i < bytes; i++)
        lines += text[i] == '\n';
    free(text);
    return lines;
}

static void check_point(const Analysis *stored, const Workload *workload, const Point *point) {
    static Lookup lookup;
    CaseKey key = point->best[MODE_HOST]->timing->key;
    for (key.calls = 0; key.calls <= 1; key.calls++) {
        EXPECT(lookup_answer(stored, workload, key, 0, &lookup, &(Error){0}));
        EXPECT(lines_of(&lookup.answer, lookup.answer.is_interpolated) <= 44);
    }
}

int main(int count, char **folders) {
    static Registry registry;
    registry_start(&registry);
    for (int i = 1; i < count; i++) {
        Analysis stored;
        size_t points = 0;
        if (!analysis_open(&stored, folders[i], &(Error){0}))
            return 1;
        FOR_EACH_CURVE (curve, &stored) {
            FOR_EACH_POINT (point, curve) {
                if (!point->best[MODE_HOST] || !point->best[MODE_PAGEABLE])
                    continue;
                check_point(&stored, registry_workload(&registry, curve->key.workload), point);
                points++;
            }
        }
        EXPECT(points > 100);
        analysis_close(&stored);
    }
    return conclude();
}
