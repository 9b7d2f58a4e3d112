/* Each parallel loop becomes a function over a piece of its range, and a call of the runtime. */
#include "translate.h"

static const char *const operators[] = {[LOOP_SUM] = "+", [LOOP_MIN] = "min", [LOOP_MAX] = "max"};

static void write_range(Writer *writer, const Level *level) {
    const char *sign = level->counts_down ? "-" : "+";
    put(writer, "loop_range((%U)(%S), (int64_t)(%S) %s %u, %s(int64_t)(%S%s)),", level->index,
        level->first, level->bound, sign, (unsigned)level->includes_bound, sign, level->step,
        is_empty(level->step) ? "1" : "");
}

void write_launch(Writer *writer, const Nest *nest) {
    size_t number = nest_number(writer, nest), totals = 0;
    put_place(writer, nest->statement.all.first);
    put(writer, "struct loop_scalars_%z loop_values = {0", number);
    FOR_EACH_CAPTURE(capture, nest, ~0U)
    if (is_handed_over(capture))
        put(writer, ", %N", capture->variable->name);
    put(writer, "}; void *loop_pointers[] = {");
    FOR_EACH_CAPTURE(capture, nest, POINTERS)
    put(writer, "(void *)%N,", capture->variable->name);
    put(writer, "0}; LoopTotal loop_totals[] = {");
    FOR_EACH_CAPTURE(capture, nest, TOTALS) {
        const Token *name = capture->variable->name;
        put(writer, "{LOOP_VALUE(%N), LOOP_KIND(%N), %u},", name, name, (unsigned)capture->op);
        totals++;
    }
    put(writer, "{0}}; LoopLaunch loop_launch = {{");
    for (unsigned level = 0; level < nest->depth; level++)
        write_range(writer, &nest->levels[level]);
    put(writer,
        "}, %u, &loop_values, sizeof loop_values, loop_pointers, %z, loop_totals}; loop_run(%z, "
        "&loop_launch);",
        (1U << nest->promised) - 1, totals, number);
    totals = 0;
    FOR_EACH_CAPTURE(capture, nest, TOTALS)
    put(writer, "%N = LOOP_AS(%N, loop_totals[%z].value);", capture->variable->name,
        capture->variable->name, totals++);
}

static void write_simd_pragma(Writer *writer, const Nest *nest) {
    fputs("\n#pragma omp simd", writer->out);
    FOR_EACH_CAPTURE(capture, nest, TOTALS)
    put(writer, " reduction(%s: %N)", operators[capture->op], capture->variable->name);
    put_line(writer, "");
}

static void write_levels(Writer *writer, const Nest *nest, bool vectors) {
    for (unsigned d = 0; d < nest->depth; d++) {
        const Level *level = &nest->levels[d];
        const Token *index = level->index->name;
        if (vectors && d + 1 == nest->depth)
            write_simd_pragma(writer, nest);
        put(writer, "for (%U %N = loop_first_%u; %N %s loop_end_%u; %N", level->index, index, d,
            index, level->counts_down ? ">" : "<", d, index);
        if (is_empty(level->step))
            put(writer, level->counts_down ? "--" : "++");
        else
            put(writer, "%s loop_step_%u", level->counts_down ? "-=" : "+=", d);
        put(writer, ") { LOOP_AT(%u, %N);", d, index);
        if (d + 1 < nest->depth)
            put(writer, "%C", level->declarations);
    }
    write_privates(writer, nest);
    put(writer, "%C", nest->body);
    for (unsigned d = 0; d < nest->depth; d++)
        put(writer, "}");
}

/* The end lies just past the last index, so that it fits the index's type. */
static void write_bounds(Writer *writer, const Level *level, unsigned d) {
    put(writer, "const LoopRange loop_range_%u = loop_piece->ranges[%u];", d, d);
    put(writer, "if (loop_range_%u.count <= 0) goto loop_done;", d);
    put(writer,
        "%U loop_first_%u = loop_range_%u.first, loop_step_%u = %sloop_range_%u.step, "
        "loop_end_%u = loop_range_%u.first + (loop_range_%u.count - 1) * loop_range_%u.step %s 1;",
        level->index, d, d, d, level->counts_down ? "-" : "", d, d, d, d, d,
        level->counts_down ? "-" : "+");
}

/* Its label could not stand in a function twice. */
static bool has_goto(Span body) {
    FOR_EACH_TOKEN(token, body) {
        if (is(token, "goto"))
            return true;
    }
    return false;
}

/* The arrays are parameters, since only there do compilers heed restrict. */
static void write_range_function(Writer *writer, const Nest *nest) {
    size_t number = nest_number(writer, nest), totals = 0;
    put(writer,
        "static void loop_over_%z(const LoopLaunch *loop_piece, struct loop_scalars_%z loop_values",
        number, number);
    FOR_EACH_CAPTURE(capture, nest, VALUES | POINTERS) {
        const Variable *variable = capture->variable;
        put(writer, variable->rank ? ", %T (*LOOP_RESTRICT %N)" : ", %T %N", variable,
            variable->name);
        for (size_t d = 1; d < variable->rank; d++)
            put(writer, "[%S]", variable->extents[d]);
    }
    put(writer, ") { const bool loop_alone = loop_piece->alone;");
    write_locals(writer, nest);
    for (unsigned d = 0; d < nest->depth; d++)
        write_bounds(writer, &nest->levels[d], d);
    if (!nest->adds && !has_goto(nest->statement.body)) {
        put(writer, "if (LOOP_MAY_VECTORISE && loop_piece->vectors)  {");
        write_levels(writer, nest, true);
        put(writer, "} else");
    }
    write_levels(writer, nest, false);
    put(writer, "loop_done:");
    FOR_EACH_CAPTURE(capture, nest, TOTALS)
    put(writer, "loop_piece->totals[%z].value = LOOP_VALUE(%N);", totals++,
        capture->variable->name);
    put(writer, "; }");
}

static void write_body(Writer *writer, const Nest *nest) {
    size_t number = nest_number(writer, nest), pointers = 0;
    writer->nest = nest;
    put_place(writer, nest->statement.all.first);
    write_scalars(writer, nest);
    write_range_function(writer, nest);
    put(writer,
        "static void loop_body_%z(const LoopLaunch *loop_piece) { "
        "const struct loop_scalars_%z *loop_values = loop_piece->scalars; "
        "loop_over_%z(loop_piece, *loop_values",
        number, number, number);
    FOR_EACH_CAPTURE(capture, nest, VALUES | POINTERS) {
        if (capture->kind == CAPTURE_VALUE)
            put(writer, ", loop_values->%N", capture->variable->name);
        else
            put(writer, ", loop_piece->pointers[%z]", pointers++);
    }
    put(writer, "); }");
    writer->nest = NULL;
}

void write_parallel(Writer *writer) {
    const Program *program = writer->program;
    const Nest *nest = program->nests, *end = nest + program->nest_count;
    put_includes(writer, "loop_cpu.h");
    for (; nest < end; nest++) { /* the loops' uses have the first numbers */
        FOR_EACH_CAPTURE(capture, nest, POINTERS) {
            writer->uses++;
            writer->writing_uses += capture->assigned;
        }
    }
    nest = program->nests;
    FOR_EACH_ITEM(item, &program->unit) {
        for (; nest < end && nest->function == item; nest++)
            write_body(writer, nest);
        if (item->launches && item->needed & FOR_STEP)
            write_host_function(writer, item);
        else if (!item_is_code_or_data(item) || item->needed & FOR_STEP)
            put_item(writer, item, item->all.end);
    }
    write_caller(writer, "loop_call", program->signature.step);
    put(writer, "static LoopBody *const loop_bodies[] = {");
    for (size_t number = 0; number < program->nest_count; number++)
        put(writer, "loop_body_%z,", number);
    put_line(writer, "}; const LoopBuild LOOP_BUILD = {loop_call, loop_bodies};");
}
