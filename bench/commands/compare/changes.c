#include "changes.h"

#include "slowdown.h"
#include "support/macros.h"
#include "support/memory.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
    Changes *changes;
    size_t pairs; /* of times, in all sweeps */
    bool out_of_memory;
} Finder;

static void add(Finder *finder, Change change) {
    Changes *changes = finder->changes;
    Change *grown = memory_grow(changes->changes, changes->count, sizeof change);
    finder->out_of_memory |= !grown;
    if (!grown)
        return;
    changes->changes = grown;
    grown[changes->count++] = change;
}

/* ---- Times ---- */

static size_t count_pairs(const Curve *before, const Curve *after) {
    size_t pairs = 0;
    FOR_EACH_POINT (point, before)
        FOR_EACH_MODE (mode, ANY_MODE)
            pairs += point->best[mode] && curve_best(after, point->position, mode);
    return pairs;
}

static void compare_times(Finder *finder, const Curve *before, const Curve *after) {
    FOR_EACH_MODE (mode, ANY_MODE) {
        SweepPair second_to_first = sweep_pair(after, before, mode),
                  first_to_second = sweep_pair(before, after, mode);
        FOR_EACH_POINT (point, before) {
            const Result *then = point->best[mode], *now = curve_best(after, point->position, mode);
            if (!then || !now)
                continue;
            Change change = {
                before, point->position, mode, CHANGE_SAME, now->time_s.value / then->time_s.value,
                NULL};
            if (sweep_is_slower(&second_to_first, point->position, finder->pairs))
                change.kind = CHANGE_SLOWER;
            else if (sweep_is_slower(&first_to_second, point->position, finder->pairs))
                change.kind = CHANGE_FASTER;
            add(finder, change);
        }
    }
}

static void compare_whole_mode(Changes *changes, Mode mode) {
    Change *first = changes->changes, *end = first + changes->count;
    Shift shift = {0};
    for (const Change *change = first; change < end; change++) {
        if (change->mode != mode || isnan(change->ratio))
            continue;
        shift.cases++;
        shift.slower += shift_direction(change->ratio) > 0;
        shift.faster += shift_direction(change->ratio) < 0;
    }
    int direction = shift_judge(shift);
    for (Change *change = first; change < end && direction != 0; change++)
        if (change->mode == mode && shift_direction(change->ratio) == direction)
            change->kind = direction > 0 ? CHANGE_SLOWER : CHANGE_FASTER;
}

/* ---- Answers ---- */

static int compare_cases(const CurveRow *a, const CurveRow *b) {
    return FIRST_ORDER(ORDER(a->position, b->position),
                       key_compare_methods(&a->timing->key, &b->timing->key));
}

/* Advances past one case's rows, and returns the one that was wrong or failed, if any. A failure
 * does not count if a resumed run then measured that round. */
static const Timing *take_case(const CurveRow **row, const CurveRow *end) {
    const Timing *wrong = NULL, *failed = NULL, *last_right = NULL;
    for (const CurveRow *first = *row; *row < end && compare_cases(first, *row) == 0; ++*row) {
        const Timing *timing = (*row)->timing;
        if (timing->status == STATUS_WRONG)
            wrong = timing;
        else if (timing->status == STATUS_FAILED)
            failed = timing;
        else if (timing->status == STATUS_OK)
            last_right = timing;
    }
    if (wrong)
        return wrong;
    return failed && last_right && last_right->round >= failed->round ? NULL : failed;
}

static void compare_answers(Finder *finder, const Curve *before, const Curve *after) {
    const CurveRow *old = before->rows, *old_end = old + before->row_count;
    for (const CurveRow *row = after->rows, *end = row + after->row_count; row < end;) {
        const CurveRow *first = row;
        const Timing *broken = take_case(&row, end);
        while (old < old_end && compare_cases(old, first) < 0)
            old++;
        bool known = old < old_end && compare_cases(old, first) == 0 && take_case(&old, old_end);
        if (broken && !known)
            add(finder, (Change){after, first->position, broken->key.mode,
                                 broken->status == STATUS_WRONG ? CHANGE_WRONG : CHANGE_FAILED, NAN,
                                 broken});
    }
}

/* ---- What is missing ---- */

/* What a run tried at one position. Each set has a bit for each mode. */
typedef struct {
    size_t position;
    unsigned tried, broken, too_slow;
} Attempt;

/* Moves past the rows up to that position. */
static Attempt take_attempt(const CurveRow **row, const CurveRow *end, size_t position) {
    Attempt attempt = {.position = position};
    for (; *row < end && (*row)->position <= position; ++*row) {
        const Timing *timing = (*row)->timing;
        unsigned bit = 1U << timing->key.mode;
        if ((*row)->position < position)
            continue;
        attempt.tried |= bit;
        attempt.broken |=
            timing->status == STATUS_WRONG || timing->status == STATUS_FAILED ? bit : 0;
        attempt.too_slow |= timing->status == STATUS_TOO_SLOW ? bit : 0;
    }
    return attempt;
}

/* The factor between its first two positions, which the survey measures before any other. */
static size_t survey_step(const Curve *curve) {
    const CurveRow *second = NULL;
    for (const CurveRow *row = curve->rows; row < curve->rows + curve->row_count; row++)
        if (row->position > curve->rows->position && (!second || row->timing < second->timing))
            second = row;
    return second && curve->rows->position > 0 ? second->position / curve->rows->position : 1;
}

/* The survey tries every mode at every size on its way up. The sizes between those are added later,
 * and differ from run to run. */
static bool was_surveyed(Attempt attempt, Attempt first, size_t step) {
    return attempt.tried == first.tried &&
           (step < 2 || position_is_on_grid(attempt.position, first.position, step));
}

/* Sweeps end when their time is up, so an unchanged machine may stop a step or two sooner. */
static bool may_end_sooner(const Curve *before, const Curve *after, size_t step) {
    return after->row_count > 0 && after->rows[after->row_count - 1].position * step * step >=
                                       before->rows[before->row_count - 1].position;
}

/* Managed memory may also stop a step sooner, as it is the only mode that is dropped when slow. */
static bool may_give_up(const Curve *before, const Point *point, Mode mode, size_t step) {
    const Point *last = curve_last(before, mode);
    return mode_has(mode, PAGES) && last && point->position * step >= last->position;
}

static void compare_attempts(Finder *finder, const Curve *before, const Curve *after,
                             bool finished) {
    const CurveRow *old = before->rows, *old_end = old + before->row_count;
    const CurveRow *row = after->rows, *end = row + after->row_count;
    const CurveRow *ahead = old;
    Attempt first = take_attempt(&ahead, old_end, old->position);
    size_t step = survey_step(before);
    bool may_end_here = finished && may_end_sooner(before, after, step);
    FOR_EACH_POINT (point, before) {
        Attempt then = take_attempt(&old, old_end, point->position),
                now = take_attempt(&row, end, point->position);
        finder->changes->overlap |= now.tried != 0;
        bool beyond_end = row == end && !now.tried;
        if (!was_surveyed(then, first, step) || (beyond_end && may_end_here))
            continue;
        FOR_EACH_MODE (mode, ANY_MODE) {
            bool too_slow = now.too_slow >> mode & 1, is_reported = now.broken >> mode & 1;
            if (!point->best[mode] || curve_best(after, point->position, mode) || is_reported ||
                (too_slow && may_give_up(before, point, mode, step)))
                continue;
            add(finder, (Change){before, point->position, mode,
                                 too_slow ? CHANGE_TOO_SLOW : CHANGE_ABSENT, NAN, NULL});
        }
    }
}

/* ---- Both runs ---- */

static Curve *sorted_curves(const Analysis *analysis) {
    size_t count = analysis->curves.curve_count;
    Curve *sorted = calloc(count + 1, sizeof *sorted);
    if (sorted)
        qsort(memcpy(sorted, analysis->curves.curves, count * sizeof *sorted), count,
              sizeof *sorted, curves_compare);
    return sorted;
}

/* The same sweep in the other run; or one without rows. */
static const Curve *matching_curve(const Curve *curve, const Curve *sorted, const Analysis *other) {
    static const CurveRow no_rows[1];
    static const Curve none = {.rows = no_rows};
    const Curve *found =
        bsearch(curve, sorted, other->curves.curve_count, sizeof *sorted, curves_compare);
    return found ? found->rows->curve : &none;
}

bool changes_find(const Analysis *before, const Analysis *after, Changes *changes, Error *error) {
    *changes = (Changes){0};
    Curve *old = sorted_curves(before), *new = sorted_curves(after);
    Finder finder = {changes, .out_of_memory = !old || !new};
    if (!finder.out_of_memory) {
        FOR_EACH_CURVE (curve, before)
            finder.pairs += curve_is_secondary(curve)
                                ? 0
                                : count_pairs(curve, matching_curve(curve, new, after));
        FOR_EACH_CURVE (curve, after)
            compare_answers(&finder, matching_curve(curve, old, before), curve);
        FOR_EACH_CURVE (curve, before) {
            if (curve_is_secondary(curve)) /* these get few rounds, and only if there is time */
                continue;
            compare_times(&finder, curve, matching_curve(curve, new, after));
            compare_attempts(&finder, curve, matching_curve(curve, new, after),
                             analysis_is_finished(after));
        }
    }
    FOR_EACH_MODE (mode, ANY_MODE)
        if (changes->count > 0)
            compare_whole_mode(changes, mode);
    for (size_t i = 0; i < changes->count; i++)
        changes->regressions += changes->changes[i].kind >= CHANGE_SLOWER;
    free(old);
    free(new);
    return !finder.out_of_memory || FAIL_MEMORY(error);
}

void changes_free(Changes *changes) {
    free(changes->changes);
    *changes = (Changes){0};
}
