#include "facts.h"

#include "checker.h"
#include "data.h"
#include "support/memory.h"

/* A watched access takes some 10 ns. */
static const double most_accesses = 1e7;
enum { FEW_STEPS = 3, MANY_STEPS = 1000, MAX_KINDS = 64 };

static Facts facts;
static size_t largest_asked; /* of the sizes for which larger runs were worth checking */

/* A run that was checked, and what each of its steps did. Its size is 0 if there was none. */
typedef struct {
    size_t size;
    Counts counts;
} Checked;

static const char *check_at(const BeRequest *request, size_t size, size_t steps, Checked *checked) {
    static Problem small;
    *checked = (Checked){0};
    if (problem_measure(&small, request, size, steps) || data_check_shapes(&small))
        return NULL;
    RETURN_IF_FAILED(checker_run(&small, &facts, &checked->counts));
    checked->size = size;
    for (CountKind kind = 0; kind < COUNT_KINDS; kind++)
        checked->counts.of[kind] = fmax(1, checked->counts.of[kind] / (double)steps);
    return NULL;
}

static void fit_growth(Checked before, Checked last) {
    for (CountKind kind = 0; kind < COUNT_KINDS; kind++) {
        double power = kind != COUNT_LAUNCHES;
        if (before.size && before.size != last.size)
            power = fmax(0, log(last.counts.of[kind] / before.counts.of[kind]) /
                                log((double)last.size / (double)before.size));
        facts.powers.of[kind] = power;
        facts.factors.of[kind] = last.counts.of[kind] / pow((double)last.size, power);
    }
}

static bool is_cheap(size_t size, size_t steps) {
    return facts_foresee(&facts, COUNT_ACCESSES, size) * (double)steps <= most_accesses;
}

/* The first size gets more steps, for code that runs only now and then. */
static const char *check_more_steps(const BeRequest *request, Checked first, size_t steps) {
    double cheap_steps = most_accesses / first.counts.of[COUNT_ACCESSES];
    size_t more_steps = (size_t)fmin(fmin((double)steps, MANY_STEPS), cheap_steps);
    return more_steps > FEW_STEPS ? check_at(request, first.size, more_steps, &first) : NULL;
}

/* Sizes double while that is cheap, and end at the problem's own if that is cheap too. */
static const char *check_sizes(const Problem *problem, const BeRequest *request) {
    size_t own = problem_size(problem), steps = problem_steps(problem);
    size_t few_steps = steps < FEW_STEPS ? steps : FEW_STEPS;
    Checked last = {0}, next = {0};
    for (size_t size = loop_program.least_size; !data_fixes_size(problem) && size <= own;
         size *= 2) {
        if (last.size && !is_cheap(size, 2 * few_steps))
            break;
        RETURN_IF_FAILED(check_at(request, size, few_steps, &next));
        if (next.size && !last.size)
            RETURN_IF_FAILED(check_more_steps(request, next, steps));
        if (next.size)
            fit_growth(last, next);
        last = next.size ? next : last;
    }
    if (last.size == own || (last.size && !is_cheap(own, few_steps)))
        return NULL;
    RETURN_IF_FAILED(check_at(request, own, few_steps, &next));
    if (2 * last.size <= own)
        fit_growth(last, next);
    return last.size ? NULL : check_more_steps(request, next, steps);
}

/* Problems that differ only in many steps, or in a size that is like or past those checked, are of
 * one kind. */
static uint64_t kind_of(const Problem *problem, const BeRequest *request) {
    uint64_t kind = problem_steps(problem) > FEW_STEPS ? 0 : problem_steps(problem);
    kind = random_bits(kind, largest_asked);
    for (size_t s = LOOP_STEPS + 1; s < loop_program.scalar_count; s++) {
        const char *text = be_option(request, loop_program.scalars[s].name, "");
        kind = random_bits(kind, memory_hash(text, strlen(text)));
    }
    return kind;
}

const char *facts_find(Problem *problem, const BeRequest *request) {
    static uint64_t kinds[MAX_KINDS];
    static size_t kind_count;
    if (problem_size(problem) > largest_asked && is_cheap(2 * largest_asked, FEW_STEPS))
        largest_asked = problem_size(problem);
    uint64_t kind = kind_of(problem, request);
    size_t known = 0;
    while (known < kind_count && kinds[known] != kind)
        known++;
    if (known == kind_count && kind_count < MAX_KINDS) {
        RETURN_IF_FAILED(data_check_values(problem));
        RETURN_IF_FAILED(check_sizes(problem, request));
        kinds[kind_count++] = kind;
    }
    problem->facts = facts;
    return NULL;
}
