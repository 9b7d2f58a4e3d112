#include "rewriting.h"

#include <stdlib.h>

static void put_clauses(FILE *out, const Pragma *pragma, const char *wanted, const char *unwanted) {
    for (const Clause *clause = pragma->clauses; clause < pragma->clauses + pragma->clause_count;
         clause++)
        if (fits(clause->name, wanted) && !fits(clause->name, unwanted))
            fprintf(out, clause->argument ? " %s(%s)" : " %s", clause->name, clause->argument);
}

static void put_list(FILE *out, const char *opening, Words list) {
    for (size_t i = 0; i < list.count; i++)
        fprintf(out, "%s%s%s", i == 0 ? opening : ", ", list.items[i],
                i + 1 == list.count ? ")" : "");
}

static void put_implied_clauses(FILE *out, const Directive *directive, const char *start) {
    for (size_t i = 0; i < directive->implied_clauses.count; i++)
        if (starts_with(directive->implied_clauses.items[i], start))
            fprintf(out, " %s", directive->implied_clauses.items[i]);
}

/* The harness races the numbers of threads and places them, so `if`, `num_threads` and `proc_bind`
 * are left out. A firstprivate array would be shared by a vector's lanes. */
static void put_loop(FILE *out, const Directives *directives, const Directive *directive,
                     const Pragma *pragma, unsigned style) {
    bool is_share = directive->kind == DIRECTIVE_SHARE;
    bool is_free = !directives->knows_threads && !clause_of(pragma, "ordered") &&
                   !directive->uses_thread_state;
    bool is_simd = is_free && style & LOOPS_SIMD && !clause_of(pragma, "firstprivate") &&
                   !directive->inner_index;
    bool keeps_schedule = !is_free || (is_share && directives->has_nowait);
    fprintf(out, "#pragma omp %sfor%s", is_share ? "" : "parallel ",
            is_simd || clause_of(pragma, "simd") ? " simd" : "");
    put_clauses(out, pragma, "*private reduction collapse linear ordered copyin s*len aligned", "");
    put_clauses(out, pragma,
                is_share                    ? "nowait"
                : directives->knows_threads ? "num_threads"
                                            : "",
                "");
    if (!keeps_schedule && style & LOOPS_DYNAMIC)
        fputs(" schedule(runtime)", out);
    else if (keeps_schedule || !(style & LOOPS_SIMD))
        put_clauses(out, pragma, "schedule", "");
    put_implied_clauses(out, directive, "");
    put_list(out, " reduction(+: ", style & LOOPS_PRIVATE_SUMS ? directive->sums : (Words){0});
}

/* The mark is a loop that runs once, and so needs to know nothing of the statement's end. */
static void put_directive(FILE *out, const Directives *directives, size_t index,
                          const Pragma *pragma, unsigned style) {
    const Directive *directive = &directives->items[index];
    DirectiveKind kind = directive->kind;
    if (style & LOOPS_MARKED && (kind == DIRECTIVE_LOOP || kind == DIRECTIVE_REGION))
        fprintf(out,
                "for (int be_once = be_tried_mark(%zu, 1); be_once; "
                "be_once = be_tried_mark(%zu, 0))\n# %u\n",
                index, index, directive->line);
    if (kind == DIRECTIVE_LOOP || kind == DIRECTIVE_SHARE) {
        if (!(style & LOOPS_INNER && directive->shared_index))
            put_loop(out, directives, directive, pragma, style);
    } else if (kind == DIRECTIVE_REGION) {
        fputs("#pragma omp", out);
        put_clauses(out, pragma, "*",
                    directives->knows_threads
                        ? "target map device if proc_bind default"
                        : "target map device if proc_bind default num_threads");
    } else if (!(directive->is_summed && style & LOOPS_PRIVATE_SUMS)) {
        fputs("#pragma omp", out);
        put_clauses(out, pragma, "*", "untied hint");
    }
}

/* Returns how much of the text after the directive it has copied. */
static size_t put_inner_directive(FILE *out, const Directive *directive, const Pragma *pragma,
                                  bool is_shared, const char *rest) {
    const char *loop = rest;
    for (size_t before = is_shared ? 1 : directive->loops_before_inner;
         (loop = find_name(loop, "for")) && before > 0; before--)
        loop++;
    if (!loop)
        return 0;
    fprintf(out, "%.*s\n#pragma omp %s", (int)(loop - rest), rest,
            is_shared ? "parallel for" : "simd");
    put_clauses(out, pragma, "reduction", "");
    put_implied_clauses(out, directive, "reduction");
    put_list(out, " private(", is_shared ? directive->temporaries : (Words){0});
    fputc('\n', out);
    return (size_t)(loop - rest);
}

const char *rewrite_directives(const Directives *directives, const char *source, unsigned style) {
    char *text = memcpy(zeroed(strlen(source) + 1), source, strlen(source));
    Pragmas pragmas = directives_in(text);
    char *applied = NULL;
    size_t bytes = 0, done = 0;
    FILE *out = pragmas.count == directives->count ? open_memstream(&applied, &bytes) : NULL;
    if (!out)
        return NULL;
    for (size_t i = 0; i < pragmas.count; i++)
        if (directives->items[i].kind == DIRECTIVE_DROPPED)
            memset(text + pragmas.items[i].start, ' ',
                   pragmas.items[i].end - pragmas.items[i].start);
    for (size_t i = 0; i < pragmas.count; i++) {
        const Pragma *pragma = &pragmas.items[i];
        const Directive *directive = &directives->items[i];
        if (directive->kind == DIRECTIVE_DROPPED)
            continue;
        fwrite(text + done, 1, pragma->start - done, out);
        put_directive(out, directives, i, pragma, style);
        done = pragma->end;
        bool is_shared = style & LOOPS_INNER && directive->shared_index;
        if (is_shared ||
            (style & LOOPS_SIMD && directive->inner_index && !directives->knows_threads))
            done += put_inner_directive(out, directive, pragma, is_shared, text + done);
    }
    fputs(text + done, out);
    return fclose(out) == 0 ? applied : NULL;
}
