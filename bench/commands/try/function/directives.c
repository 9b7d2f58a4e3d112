#include "directives.h"

typedef struct {
    const char *text;
    const Signature *signature;
    const Usage *usage;
    Directives *directives;
} Plan;

static bool is_within(size_t offset, Statement statement) {
    return offset >= statement.start && offset < statement.end;
}

/* Whether the directive `inner` stands in the statement of `outer`, or between the two. */
static bool is_under(const Usage *usage, size_t inner, size_t outer) {
    return inner > outer && usage->directives.items[inner].start < usage->statements[outer].end;
}

static bool is_for_a_device(const Pragma *pragma) {
    return same(pragma->family, "acc") || fits(pragma->clauses->name, "target teams distribute");
}

static bool is_region(const Pragma *pragma) {
    return same(pragma->family, "omp") && clause_of(pragma, "parallel") &&
           !clause_of(pragma, "cancel cancellation");
}

static bool is_plain_region(const Pragma *pragma) {
    return is_region(pragma) && !clause_of(pragma, "for loop");
}

/* A device's loop has all that is parallel within it, so the engine finds the inner loops itself.
 */
static bool is_in_loop_for_a_device(const Plan *plan, size_t index) {
    for (size_t outer = 0; outer < index; outer++)
        if (plan->directives->items[outer].kind == DIRECTIVE_LOOP &&
            is_for_a_device(&plan->usage->directives.items[outer]) &&
            is_under(plan->usage, index, outer))
            return true;
    return false;
}

/* Whether a team may come to this place in a function. `asked` ends a recursion. */
static bool is_reached_by_a_team(const Usage *usage, const char *function, size_t at,
                                 Words *asked) {
    for (size_t i = 0; i < usage->directives.count; i++)
        if (is_region(&usage->directives.items[i]) && is_within(at, usage->statements[i]))
            return true;
    if (!function || words_have(*asked, function))
        return false;
    words_add(asked, function);
    for (const Call *call = usage->calls; call < usage->calls + usage->call_count; call++)
        if (same(call->callee, function) &&
            is_reached_by_a_team(usage, call->caller, call->at, asked))
            return true;
    return false;
}

static bool is_reached_from(const Usage *usage, const char *function, const char *start,
                            Words *asked) {
    if (!function || !start || words_have(*asked, function))
        return false;
    words_add(asked, function);
    for (const Call *call = usage->calls; call < usage->calls + usage->call_count; call++)
        if (same(call->callee, function) && is_reached_from(usage, call->caller, start, asked))
            return true;
    return same(function, start);
}

/* It runs on one thread, so that it gives the same data each time and is not among the loops. */
static bool only_sets_up(const Plan *plan, const char *function) {
    return is_reached_from(plan->usage, function, plan->signature->set_up.name, &(Words){0}) &&
           !is_reached_from(plan->usage, function, plan->signature->step.name, &(Words){0});
}

/* The index of the nearest region around a directive, or -1. */
static long region_around(const Usage *usage, size_t index) {
    for (size_t outer = index; outer-- > 0;)
        if (is_plain_region(&usage->directives.items[outer]) && is_under(usage, index, outer))
            return (long)outer;
    return -1;
}

/* An `omp for` that no team comes to is taken for a parallel loop. OpenMP ignores `cancel` by
 * default. */
static DirectiveKind kind_of(const Plan *plan, size_t index) {
    Statement statement = plan->usage->statements[index];
    const Pragma *pragma = &plan->usage->directives.items[index];
    if (only_sets_up(plan, statement.function) || starts_with(pragma->clauses->name, "cancel"))
        return DIRECTIVE_DROPPED;
    if (same(pragma->clauses->name, "atomic"))
        return DIRECTIVE_ATOMIC;
    if (is_plain_region(pragma))
        return DIRECTIVE_REGION;
    if (!clause_of(pragma, "for loop distribute"))
        return is_for_a_device(pragma) ? DIRECTIVE_DROPPED : DIRECTIVE_KEPT;
    if (clause_of(pragma, "seq") || is_in_loop_for_a_device(plan, index))
        return DIRECTIVE_DROPPED;
    bool is_shared_by_a_team =
        !is_for_a_device(pragma) && !clause_of(pragma, "parallel") &&
        is_reached_by_a_team(plan->usage, statement.function, statement.start, &(Words){0});
    if (!is_shared_by_a_team)
        return DIRECTIVE_LOOP;
    return clause_of(pragma, "for") && region_around(plan->usage, index) >= 0 ? DIRECTIVE_SHARE
                                                                              : DIRECTIVE_KEPT;
}

/* A clause for this variable alone, such as "reduction(+: bins[:n])"; or NULL. */
static const char *clause_for(const Pragma *pragma, const char *patterns, const char *name) {
    for (const Clause *clause = pragma->clauses; clause < pragma->clauses + pragma->clause_count;
         clause++) {
        if (!fits(clause->name, patterns) || !clause->argument)
            continue;
        int lead = same(clause->name, "reduction") && strchr(clause->argument, ':')
                       ? (int)strcspn(clause->argument, ":") + 1
                       : 0;
        Words items = items_of(clause->argument + lead);
        for (size_t i = 0; i < items.count; i++)
            if (names_in(items.items[i]).count > 0 && same(*names_in(items.items[i]).items, name))
                return text_of("%s(%.*s%s)", clause->name, lead, clause->argument, items.items[i]);
    }
    return NULL;
}

static bool is_in_a_clause(const Pragma *pragma, const char *name) {
    return clause_for(pragma, "*private reduction", name);
}

/* The atomic statement that an offset lies in, or -1. */
static long atomic_at(const Plan *plan, size_t offset) {
    for (size_t i = 0; i < plan->directives->count; i++)
        if (plan->directives->items[i].kind == DIRECTIVE_ATOMIC &&
            is_within(offset, plan->usage->statements[i]))
            return (long)i;
    return -1;
}

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define FOR_EACH_OUTER_REFERENCE(reference, plan, index)                                           \
    for (const Reference *reference = (plan)->usage->references;                                   \
         reference < (plan)->usage->references + (plan)->usage->reference_count; reference++)      \
        if (is_within(reference->at, (plan)->usage->statements[index]) &&                          \
            !is_within(reference->declared_at, (plan)->usage->statements[index]))
/* NOLINTEND(bugprone-macro-parentheses) */

static bool is_same_variable(const Reference *one, const Reference *other) {
    return one->declared_at == other->declared_at && same(one->name, other->name);
}

/* A number that the loop sets before it reads it. `first` is its first use there. */
static bool is_temporary(const Usage *usage, const Reference *first, Statement loop) {
    for (const Reference *next = first + 1;
         next < usage->references + usage->reference_count && is_within(next->at, loop); next++)
        if (is_same_variable(first, next) && !next->assignment_end)
            return first->assignment_end && next->at >= first->assignment_end;
    return false;
}

/* What the dropped directives around a loop and within it say of a variable holds for the loop. On
 * a device, a temporary is private by default. */
static const char *implied_clause(const Plan *plan, size_t index, const Reference *first) {
    const Usage *usage = plan->usage;
    if (is_for_a_device(&usage->directives.items[index]) && atomic_at(plan, first->at) < 0 &&
        is_temporary(usage, first, usage->statements[index]))
        return text_of("private(%s)", first->name);
    const char *clause = NULL;
    for (size_t other = 0; other < usage->directives.count && !clause; other++)
        if (plan->directives->items[other].kind == DIRECTIVE_DROPPED &&
            (is_under(usage, index, other) || is_under(usage, other, index)))
            clause = clause_for(&usage->directives.items[other], "private reduction", first->name);
    return clause;
}

static Words implied_clauses(const Plan *plan, size_t index) {
    Words seen = {0}, clauses = {0};
    FOR_EACH_OUTER_REFERENCE(reference, plan, index) {
        if (words_have(seen, reference->name) ||
            is_in_a_clause(&plan->usage->directives.items[index], reference->name))
            continue;
        words_add(&seen, reference->name);
        const char *clause = implied_clause(plan, index, reference);
        if (clause)
            words_add(&clauses, clause);
    }
    return clauses;
}

/* In `bins[k] += w` and `++bins[k]`, the target is the statement's first variable. In
 * `bins[k] = bins[k] + w` it comes again. */
static bool is_target_of_addition(const Plan *plan, const Reference *reference) {
    long atomic = atomic_at(plan, reference->at);
    if (atomic < 0 || !plan->usage->statements[atomic].additions_targets ||
        clause_of(&plan->usage->directives.items[atomic], "capture write"))
        return false;
    Statement statement = plan->usage->statements[atomic];
    const Reference *first = reference;
    unsigned mentions = 1;
    for (; first > plan->usage->references && is_within(first[-1].at, statement); first--)
        mentions += is_same_variable(&first[-1], reference);
    return is_same_variable(first, reference) && mentions <= statement.additions_targets;
}

static bool is_only_added_to(const Plan *plan, size_t index, const char *name) {
    FOR_EACH_OUTER_REFERENCE(reference, plan, index)
    if (same(reference->name, name) && !is_target_of_addition(plan, reference))
        return false;
    return !is_in_a_clause(&plan->usage->directives.items[index], name);
}

/* As a reduction names it; NULL unless it is a number, or one of the function's arrays of numbers.
 */
static const char *sum_name_of(const Plan *plan, const Reference *reference) {
    const Function *step = &plan->signature->step;
    if (!reference->is_read && !reference->is_aggregate)
        return reference->name;
    int place = signature_array(plan->signature, reference->name);
    if (place < 0 || !reference->is_aggregate || reference->declared_at < step->start ||
        reference->declared_at > step->end)
        return NULL;
    const ArrayParameter *array = &plan->signature->arrays[place];
    const char *section = array->name;
    if (!array->element.is_number)
        return NULL;
    for (size_t d = 0; d < array->extents.count; d++)
        section = text_of("%s[:%s]", section, array->extents.items[d]);
    plan->directives->sums_array[place] = true;
    return section;
}

static void find_sums(const Plan *plan, size_t index) {
    Directives *directives = plan->directives;
    FOR_EACH_OUTER_REFERENCE(reference, plan, index) {
        const char *sum =
            is_target_of_addition(plan, reference) && is_only_added_to(plan, index, reference->name)
                ? sum_name_of(plan, reference)
                : NULL;
        if (!sum)
            continue;
        directives->has_sums = true;
        directives->items[atomic_at(plan, reference->at)].is_summed = true;
        if (!words_have(directives->items[index].sums, sum))
            words_add(&directives->items[index].sums, sum);
    }
}

static bool is_an_extreme(const Pragma *pragma, const char *name) {
    for (size_t i = 0; i < pragma->clause_count; i++) {
        Clause clause = pragma->clauses[i];
        if (same(clause.name, "reduction") && clause.argument &&
            fits(clause.argument, "min[!a-z]* max[!a-z]*") &&
            words_have(names_in(clause.argument), name))
            return true;
    }
    return false;
}

static const char *index_of(const Plan *plan, Statement loop) {
    const char *start = plan->text + loop.start;
    Words names = names_in(text_of("%.*s", (int)strcspn(start, "=;"), start));
    return names.items[names.count - 1];
}

static bool has_directive_under(const Plan *plan, size_t index) {
    for (size_t i = index + 1; i < plan->directives->count; i++)
        if (is_under(plan->usage, i, index) && plan->directives->items[i].kind != DIRECTIVE_DROPPED)
            return true;
    return false;
}

static size_t loops_with_index(const Plan *plan, Statement within, const char *index) {
    size_t count = 0;
    for (size_t i = 0; i < plan->usage->for_loop_count; i++)
        count += is_within(plan->usage->for_loops[i].start, within) &&
                 same(index_of(plan, plan->usage->for_loops[i]), index);
    return count;
}

/* The innermost `for` around the first use of such a variable. The engine tells by its index
 * whether it is parallel, so no other in the region may have that. */
static void find_inner_loop(const Plan *plan, size_t index, size_t region) {
    const Usage *usage = plan->usage;
    const Pragma *pragma = &usage->directives.items[index];
    Directive *directive = &plan->directives->items[index];
    size_t use = 0, loops = 0;
    FOR_EACH_OUTER_REFERENCE(reference, plan, index)
    if (!use && !reference->is_aggregate && is_an_extreme(pragma, reference->name))
        use = reference->at;
    if (has_directive_under(plan, index))
        return;
    for (const Statement *loop = usage->for_loops; loop < usage->for_loops + usage->for_loop_count;
         loop++) {
        if (!is_within(loop->start, usage->statements[index]) || loops++ == 0 ||
            !is_within(use, *loop) || clause_of(pragma, "collapse simd"))
            continue;
        directive->inner_index = index_of(plan, *loop);
        directive->loops_before_inner = loops - 1;
    }
    if (directive->inner_index &&
        loops_with_index(plan, usage->statements[region], directive->inner_index) > 1)
        directive->inner_index = NULL;
}

/* The `for` in this one that holds all the others there; or NULL. */
static const Statement *only_loop_in(const Usage *usage, Statement outer) {
    const Statement *only = NULL;
    for (const Statement *loop = usage->for_loops; loop < usage->for_loops + usage->for_loop_count;
         loop++) {
        if (loop->start == outer.start || !is_within(loop->start, outer))
            continue;
        if (only && !is_within(loop->start, *only))
            return NULL;
        only = only ? only : loop;
    }
    return only;
}

static bool is_iterations_own(const Plan *plan, size_t index, const Reference *reference) {
    Words implied = plan->directives->items[index].implied_clauses;
    return is_within(reference->declared_at, plan->usage->statements[index]) ||
           clause_for(&plan->usage->directives.items[index], "*private", reference->name) ||
           words_have(implied, text_of("private(%s)", reference->name));
}

/* Whether the arrays allow it shows only in a run. The variables allow it if the inner loop changes
 * none of an outer iteration's own, but for temporaries that end with it. */
static void find_loop_to_share(const Plan *plan, size_t index) {
    const Usage *usage = plan->usage;
    Statement outer = usage->statements[index];
    const Statement *inner = only_loop_in(usage, outer);
    Words seen = {0}, temporaries = {0};
    if (!inner || has_directive_under(plan, index) || plan->directives->knows_threads ||
        clause_of(&usage->directives.items[index], "collapse ordered linear lastprivate"))
        return;
    for (const Reference *use = usage->references; use < usage->references + usage->reference_count;
         use++) {
        if (use->at < inner->start || use->at >= outer.end || is_within(use->declared_at, *inner) ||
            !is_iterations_own(plan, index, use))
            continue;
        bool is_inside = is_within(use->at, *inner);
        if (is_inside && !words_have(seen, use->name) && is_temporary(usage, use, *inner))
            words_add(&temporaries, use->name);
        words_add(&seen, use->name);
        if (words_have(temporaries, use->name) ? !is_inside
                                               : is_inside && (!use->is_read || use->is_aggregate))
            return;
    }
    plan->directives->items[index].shared_index = index_of(plan, *inner);
    plan->directives->items[index].temporaries = temporaries;
}

/* Such a variable may carry a thread's sums or its seed from one iteration to the next. */
static bool uses_thread_state(const Plan *plan, size_t index, size_t region) {
    const Usage *usage = plan->usage;
    Words seen = {0};
    FOR_EACH_OUTER_REFERENCE(reference, plan, index) {
        bool is_own = is_within(reference->declared_at, usage->statements[region]) ||
                      is_in_a_clause(&usage->directives.items[region], reference->name);
        if (is_own && !words_have(seen, reference->name) &&
            !is_temporary(usage, reference, usage->statements[index]))
            return true;
        words_add(&seen, reference->name);
    }
    return false;
}

/* An `omp for` takes its region's place, by which the engine knows it. */
static void plan_share(const Plan *plan, size_t index) {
    size_t region = (size_t)region_around(plan->usage, index);
    Directive *directive = &plan->directives->items[index];
    directive->place = plan->directives->items[region].place;
    directive->uses_thread_state = uses_thread_state(plan, index, region);
    if (directive->uses_thread_state)
        return;
    find_inner_loop(plan, index, region);
    if (!plan->directives->has_nowait)
        find_sums(plan, index);
}

static bool has_loop_under(const Plan *plan, size_t index) {
    for (size_t i = 0; i < plan->directives->count; i++)
        if (plan->directives->items[i].kind == DIRECTIVE_LOOP && is_under(plan->usage, i, index))
            return true;
    return false;
}

bool directives_plan(const ParsedFile *parsed, const Signature *signature, const Usage *usage,
                     Directives *directives, Error *error) {
    Plan plan = {parsed->text, signature, usage, directives};
    const Pragma *pragmas = usage->directives.items;
    size_t count = usage->directives.count, parallel_count = 0;
    *directives = (Directives){zeroed((count + 1) * sizeof *directives->items), count,
                               .knows_threads = words_have(usage->callees, "omp_get_thread_num")};
    for (size_t i = 0; i < count; i++)
        directives->has_nowait |= clause_of(&pragmas[i], "nowait") != NULL;
    for (size_t i = 0; i < count; i++)
        directives->items[i] = (Directive){kind_of(&plan, i), place_at(parsed, pragmas[i].start),
                                           .line = line_at(parsed, pragmas[i].start)};
    for (size_t i = 0; i < count; i++) {
        Directive *directive = &directives->items[i];
        if (directive->kind == DIRECTIVE_DROPPED && same(pragmas[i].family, "acc") &&
            fits(pragmas[i].clauses->name, "kernels parallel") && !clause_of(&pragmas[i], "loop") &&
            !has_loop_under(&plan, i) && !only_sets_up(&plan, usage->statements[i].function))
            return FAIL_AT(parsed, pragmas[i].start, error,
                           "`acc %s` does not say which loop is parallel. Put `#pragma acc "
                           "parallel loop` or `#pragma omp parallel for` before that loop",
                           pragmas[i].clauses->name);
        parallel_count += usage->statements[i].end > 0 && (directive->kind == DIRECTIVE_LOOP ||
                                                           directive->kind == DIRECTIVE_REGION);
        if (directive->kind == DIRECTIVE_SHARE)
            plan_share(&plan, i);
        if (directive->kind != DIRECTIVE_LOOP)
            continue;
        directive->implied_clauses = implied_clauses(&plan, i);
        find_sums(&plan, i);
        find_inner_loop(&plan, i, i);
        find_loop_to_share(&plan, i);
    }
    if (parallel_count > LOOP_MAX_LOOPS)
        return FAIL(error, EXIT_USAGE, "the file has more than the limit of %d parallel loops",
                    LOOP_MAX_LOOPS);
    return parallel_count > 0 ||
           FAIL_AT(parsed, signature->step.start, error,
                   "%s has no parallel loop. Put `#pragma omp parallel for` before each loop whose "
                   "iterations are independent",
                   signature->step.name);
}
