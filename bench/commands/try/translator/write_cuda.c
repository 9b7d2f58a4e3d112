/* Each parallel loop becomes a kernel, with a version for each set of its levels that may turn out
 * to be parallel. What it uses of the rest of the file comes along. */
#include "translate.h"

static bool has_varying_rows(const Variable *variable) {
    for (size_t d = 1; d < variable->rank && variable->is_pointer; d++)
        FOR_EACH_TOKEN(token, variable->extents[d])
    if (token->variable)
        return true;
    return false;
}

static void write_pointer(Writer *writer, const Variable *variable) {
    if (has_varying_rows(variable)) {
        put(writer, "LoopRows<%T, %z> %N", variable, variable->rank, variable->name);
        return;
    }
    put(writer, "%T (*%N)", variable, variable->name);
    for (size_t d = 1; d < variable->rank; d++)
        put(writer, "[%S]", variable->extents[d]);
}

/* A prototype takes the parameters of its definition, which are resolved. */
static void write_function(Writer *writer, const Item *item, const Item *definition) {
    const Variable *function = &definition->first;
    put_place(writer, item->all.first);
    put(writer, "static __device__ %T %S(", function,
        (Span){function->declarator.first, function->name + 1});
    Span list = function->parameters;
    for (Variable parameter; take_parameter(&list, &parameter);
         put(writer, is_empty(list) ? "" : ",")) {
        if (parameter.rank && !parameter.is_odd && !parameter.is_function)
            write_pointer(writer, &parameter);
        else
            put(writer, "%T %S", &parameter, parameter.declarator);
    }
    put(writer, item == definition ? ") %C" : ");", definition->body);
}

static void write_item(Writer *writer, const Item *item) {
    bool is_function = item->first.name && !item->is_data && !item->is_typedef;
    const Item *definition =
        is_function ? unit_find(&writer->program->unit, item->first.name->text) : item;
    bool is_pragma = item->all.first->kind == TOKEN_PRAGMA;
    if (!is_pragma && !(definition && definition->needed & FOR_LOOPS))
        return;
    if (is_function) {
        write_function(writer, item, definition);
        return;
    }
    put_place(writer, item->all.first);
    bool is_number = item->first.rank == 0 && find_among(item->all, " { [ ") == item->all.end;
    put(writer, item->is_data && !is_number ? "__device__ %C" : "%C", item->all);
}

static void write_level(Writer *writer, const Nest *nest, unsigned d) {
    const Level *level = &nest->levels[d];
    put(writer, "using LoopAxis%u = LoopAxis<loop_parallel, %u, %U>;", d, d, level->index);
    put_line(writer, short_string("#pragma unroll LoopAxis%u::is_parallel ? 1 : 4", d).text);
    put(writer,
        "for (auto loop_k = LoopAxis%u::first(); loop_k < "
        "(decltype(loop_k))loop_grid.ranges[%u].count; "
        "loop_k += LoopAxis%u::stride()) { %U %N = (decltype(loop_k))loop_grid.ranges[%u].first",
        d, d, d, level->index, level->index->name, d);
    if (is_empty(level->step))
        put(writer, "%s loop_k; {", level->counts_down ? "-" : "+");
    else
        put(writer, "+ loop_k * (decltype(loop_k))loop_grid.ranges[%u].step; {", d);
    if (d + 1 < nest->depth)
        put(writer, "%C", level->declarations);
}

/* A plain constant stays one, so that it can be an array's extent. */
static void write_value(Writer *writer, const Variable *variable) {
    bool is_constant = variable_is_const(variable) && !is_empty(variable->initialiser);
    FOR_EACH_TOKEN(token, variable->initialiser) {
        is_constant &= token->kind != TOKEN_WORD && !is(token, "{");
    }
    if (is_constant)
        put(writer, "const %U %N = %S;", variable, variable->name, variable->initialiser);
    else
        put(writer, "const %U %N = loop_values.%N;", variable, variable->name, variable->name);
}

static void write_kernel(Writer *writer, const Nest *nest) {
    size_t number = nest_number(writer, nest), pointers = 0, totals = 0, total = 0;
    put(writer,
        "template <unsigned loop_parallel> __global__ void __launch_bounds__(256) "
        "loop_kernel_%z(LoopGrid loop_grid, loop_scalars_%z loop_values",
        number, number);
    FOR_EACH_CAPTURE(capture, nest, POINTERS)
    put(writer, ", %T *__restrict__ loop_pointer_%z", capture->variable, pointers++);
    put(writer, ") {");
    pointers = 0;
    FOR_EACH_CAPTURE(capture, nest, VALUES | POINTERS) {
        const Variable *variable = capture->variable;
        if (capture->kind == CAPTURE_VALUE) {
            write_value(writer, variable);
            continue;
        }
        write_pointer(writer, variable);
        if (!has_varying_rows(variable)) {
            put(writer, "= (decltype(%N))loop_pointer_%z;", variable->name, pointers++);
            continue;
        }
        put(writer, "{loop_pointer_%z, {", pointers++);
        for (size_t d = 1; d < variable->rank; d++)
            put(writer, "(int)(%S),", variable->extents[d]);
        put(writer, "}};");
    }
    write_locals(writer, nest);
    for (unsigned d = 0; d < nest->depth; d++)
        write_level(writer, nest, d);
    write_privates(writer, nest);
    put(writer, "%C", nest->body);
    for (unsigned d = 0; d < nest->depth; d++)
        put(writer, "}}");
    FOR_EACH_CAPTURE(capture, nest, TOTALS)
    totals++;
    FOR_EACH_CAPTURE(capture, nest, TOTALS)
    put(writer, "loop_reduce(loop_grid, %z, %z, (LoopOperator)%u, %N);", total++, totals,
        (unsigned)capture->op, capture->variable->name);
    put(writer, "}");
}

static void write_launcher(Writer *writer, const Nest *nest) {
    size_t number = nest_number(writer, nest), pointers = 0;
    unsigned promised = (1U << nest->promised) - 1;
    put(writer,
        "static const char *loop_launch_%z(const LoopLaunch *loop_launch) { return loop_start(",
        number);
    for (unsigned parallel = promised + 1; parallel < 1U << nest->depth; parallel++)
        if ((parallel & promised) == promised)
            put(writer, "loop_launch->parallel == %u ? loop_kernel_%z<%u> :", parallel, number,
                parallel);
    put(writer,
        "loop_kernel_%z<%u>, loop_launch, loop_grid_of(loop_launch), "
        "*(const loop_scalars_%z *)loop_launch->scalars",
        number, promised, number);
    FOR_EACH_CAPTURE(capture, nest, POINTERS)
    put(writer, ", (%U *)loop_launch->pointers[%z]", capture->variable, pointers++);
    put(writer, "); }");
}

void write_cuda(Writer *writer) {
    const Program *program = writer->program;
    put_includes(writer, "loop_gpu.cuh");
    put(writer, "namespace c_library { namespace {");
    FOR_EACH_ITEM(item, &program->unit)
    write_item(writer, item);
    for (const Nest *nest = program->nests; nest < program->nests + program->nest_count; nest++) {
        writer->nest = nest;
        put_place(writer, nest->statement.all.first);
        write_scalars(writer, nest);
        write_kernel(writer, nest);
        write_launcher(writer, nest);
    }
    put(writer, "}} static LoopKernel *const loop_kernels[] = {");
    for (size_t number = 0; number < program->nest_count; number++)
        put(writer, "c_library::loop_launch_%z,", number);
    put_line(writer, "}; extern \"C\" const LoopGpu loop_gpu = {loop_kernels, "
                     "loop_allocate_partials, loop_wait};");
}
