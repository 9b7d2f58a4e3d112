/* The file as it was written, which is the reference, and the tables that tell the runtime of it.
 */
#include "members.h"
#include "translate.h"

/* Its sums are kept in double, since the parallel ones are the more accurate. */
static void write_as_written(Writer *writer, const Item *item) {
    put_item(writer, item, is_empty(item->body) ? item->all.end : item->body.first);
    Span rest = item->body;
    FOR_EACH_TOKEN(token, item->body) {
        const Nest *nest = program_nest_at(writer->program, token);
        if (!nest)
            continue;
        size_t count = 0;
        put(writer, "%C {", (Span){rest.first, token});
        FOR_EACH_CAPTURE(total, nest, TOTALS) {
            const Token *name = total->variable->name;
            put(writer, "__auto_type loop_total_%z = &%N; LOOP_SUM_TYPE(%N) %N = *loop_total_%z;",
                count, name, name, name, count);
            count++;
        }
        put(writer, "%C", nest->statement.all);
        count = 0;
        FOR_EACH_CAPTURE(total, nest, TOTALS)
        put(writer, "*loop_total_%z = %N;", count++, total->variable->name);
        put(writer, "}");
        rest.first = nest->statement.all.end;
    }
    put(writer, "%C", rest);
}

typedef struct {
    Writer *writer;
    size_t array;
} FieldList;

static void write_field(void *context, const char *path) {
    const FieldList *list = context;
    LongString reached = {"loop_element"};
    unsigned depth = 0;
    for (const char *at = path; *at; at++) {
        if (*at != '[') {
            APPEND(reached.text, "%c", *at);
            continue;
        }
        put(list->writer, "for (size_t loop_%u = 0; loop_%u < sizeof %s / sizeof *%s; loop_%u++)",
            depth, depth, reached.text, reached.text, depth);
        APPEND(reached.text, "[loop_%u", depth++);
    }
    put(list->writer, "LOOP_FIELD(%z, \"%s\", %s);", list->array, path, reached.text);
}

static void write_fields(Writer *writer) {
    const Signature *signature = &writer->program->signature;
    put(writer, "static void loop_list_fields(void) {");
    for (size_t a = 0; a < signature->array_count + signature->returns; a++) {
        const Variable *variable =
            a < signature->array_count ? signature->arrays[a].parameter : &signature->step->first;
        put(writer, "{ static %U loop_element;", variable);
        members_visit(&writer->program->unit, variable, write_field, &(FieldList){writer, a},
                      &(Error){0});
        put(writer, "}");
    }
    put(writer, "}");
}

static void write_zero_of(Writer *writer, const Scalar *scalar) {
    if (scalar->parameter)
        put(writer, "(%U)0", scalar->parameter);
    else
        put(writer, "0LL");
}

static int scalar_that_is(const Signature *signature, Span extent) {
    return extent.end - extent.first == 1 ? old_signature_scalar(signature, extent.first->text)
                                          : -1;
}

static void write_parameters(Writer *writer) {
    const Signature *signature = &writer->program->signature;
    put(writer, "static const LoopScalar loop_scalar_list[] = {");
    for (size_t s = 0; s < signature->scalar_count; s++) {
        const Scalar *scalar = &signature->scalars[s];
        put(writer, "{\"%s\", LOOP_KIND(", s == LOOP_STEPS ? "steps" : scalar->name->text);
        write_zero_of(writer, scalar);
        put(writer, "), sizeof(");
        write_zero_of(writer, scalar);
        put(writer, "), %u},", (unsigned)!is_empty(scalar->value));
    }
    put(writer, "}; static const LoopArray loop_array_list[] = {");
    for (size_t a = 0; a < signature->array_count; a++) {
        const ArrayParameter *array = &signature->arrays[a];
        const Variable *parameter = array->parameter;
        put(writer, "{\"%s\", sizeof(%U), %z, %u, %u, %u, %s},", parameter->name->text, parameter,
            parameter->rank, (unsigned)variable_is_const(parameter), (unsigned)array->is_work,
            (unsigned)array->is_set_up,
            short_string("%d, {%d, %d}", array->input,
                         scalar_that_is(signature, parameter->extents[0]),
                         scalar_that_is(signature, parameter->extents[1]))
                .text);
    }
    put(writer, signature->returns ? "{\"the result\", sizeof(%U)}};" : "{\"\"}};",
        &signature->step->first);
}

static void write_loops(Writer *writer) {
    const Program *program = writer->program;
    unsigned uses = 0;
    put(writer, "static const LoopInfo loop_list[] = {");
    for (const Nest *nest = program->nests; nest < program->nests + program->nest_count; nest++) {
        unsigned first_use = uses;
        put(writer, "{\"%s\", \"%s\", %u, %u, {", place_of(nest->statement.body.first).text,
            nest->function->first.name->text, nest->depth, nest->promised);
        for (unsigned d = 0; d < nest->depth; d++)
            put(writer, "\"%s\",", nest->levels[d].index->name->text);
        put(writer, "}, %u, .uses = (const LoopUse[]){", (unsigned)nest->adds_elsewhere);
        FOR_EACH_CAPTURE(capture, nest, POINTERS)
        put(writer, "{\"%s\", %u, %u, %u},", capture->variable->name->text, uses++,
            (unsigned)capture->assigned, (unsigned)capture->only_adds);
        put(writer, "{0}}, .use_count = %u},", uses - first_use);
    }
    put(writer, "};");
}

static bool has_default(const Signature *signature, size_t s) {
    return s > LOOP_STEPS && !is_empty(signature->scalars[s].value);
}

/* Whole numbers are 64 bits wide here, so that an extent cannot overflow unseen. */
static void write_scalar(Writer *writer, size_t s) {
    const Signature *signature = &writer->program->signature;
    const Scalar *scalar = &signature->scalars[s];
    const char *name = s == LOOP_STEPS ? "steps" : scalar->name->text;
    put(writer, "__typeof__(");
    write_zero_of(writer, scalar);
    put(writer, "+ 0LL) %s = LOOP_AS(%s, loop_scalars[%z]);", name, name, s);
    if (has_default(signature, s))
        put(writer, "if (!loop_given[%z]) %s = (%S); loop_scalars[%z] = LOOP_VALUE(%s);", s, name,
            scalar->value, s, name);
}

/* Scalars with no default come first, since the others may be worked out from them. */
static void write_shape(Writer *writer) {
    const Signature *signature = &writer->program->signature;
    put(writer, "static double loop_shape(LoopValue *loop_scalars, const bool *loop_given, "
                "int64_t (*loop_extents)[LOOP_RANK]) {");
    put_line(writer, "#ifndef steps");
    write_scalar(writer, LOOP_STEPS);
    put_line(writer, "#endif");
    for (size_t s = 0; s < signature->scalar_count; s++)
        if (s != LOOP_STEPS && !has_default(signature, s))
            write_scalar(writer, s);
    for (size_t s = 0; s < signature->scalar_count; s++)
        if (has_default(signature, s))
            write_scalar(writer, s);
    for (size_t a = 0; a < signature->array_count; a++)
        for (size_t d = 0; d < signature->arrays[a].parameter->rank; d++)
            put(writer, "loop_extents[%z][%z] = (%S);", a, d,
                signature->arrays[a].parameter->extents[d]);
    put(writer, is_empty(signature->flops) ? "return 0; }" : "return (%S); }", signature->flops);
}

static bool mentions(const Unit *unit, const char *words) {
    FOR_EACH_ITEM(item, unit)
    FOR_EACH_TOKEN(token, item->all)
    if (item->needed & FOR_STEP && is_among(token, words))
        return true;
    return false;
}

/* A sweep doubles the size if the data grows faster than that, and otherwise takes larger steps. */
static unsigned growth_of(const Signature *signature) {
    for (size_t a = 0; a < signature->array_count; a++) {
        const Variable *parameter = signature->arrays[a].parameter;
        size_t factors = 0;
        FOR_EACH_TOKEN(token, parameter->declarator)
        factors += token != parameter->name && old_signature_scalar(signature, token->text) >= 0;
        if (factors > 1)
            return 2;
    }
    return 4;
}

static void write_value(Writer *writer, const char *name, Span value, const char *otherwise) {
    put(writer, "static const double loop_%s = (%S%s);", name, value,
        is_empty(value) ? otherwise : "");
}

/* The #pragma's values may use the file's macros. Those might take the words of our tables too, so
 * they end here. */
static void write_with_macros(Writer *writer) {
    const Signature *signature = &writer->program->signature;
    const char *macros = writer->program->unit.tokens.macros, define[] = "#define ";
    put_line(writer, macros);
    write_shape(writer);
    write_value(writer, "usual_size", signature->scalars[LOOP_SIZE].value, "");
    write_value(writer, "usual_steps", signature->scalars[LOOP_STEPS].value, "1");
    write_value(writer, "least_size", signature->least_size, "16");
    write_value(writer, "tolerance", signature->tolerance, "0");
    write_value(writer, "absolute", signature->absolute, "0");
    for (const char *line = macros; *line; line += strcspn(line, "\n"), line += *line == '\n')
        if (strncmp(line, define, strlen(define)) == 0)
            fprintf(writer->out, "\n#undef %.*s", (int)strcspn(line + strlen(define), " (\n"),
                    line + strlen(define));
    put_line(writer, "");
}

static void write_program(Writer *writer, unsigned writing_uses) {
    const Program *program = writer->program;
    const Signature *signature = &program->signature;
    const Unit *unit = &program->unit;
    put(writer, "const LoopProgram loop_program = {.name = \"%s\", .file = \"%s\", .growth = %u,",
        program->name.text, program->file.text, growth_of(signature));
    put(writer, ".usual_size = loop_usual_size, .usual_steps = loop_usual_steps, "
                ".least_size = loop_least_size, .tolerance = loop_tolerance, "
                ".absolute = loop_absolute,");
    put(writer, ".has_f32 = %u, .has_f64 = %u, .draws = %u,", (unsigned)mentions(unit, " float "),
        (unsigned)mentions(unit, " double "),
        (unsigned)mentions(unit, " rand random drand48 lrand48 mrand48 "));
    put(writer, ".counts_flops = %u, .has_own_steps = %u,", (unsigned)!is_empty(signature->flops),
        (unsigned)(signature->scalars[LOOP_STEPS].parameter != NULL));
    put(writer, ".scalar_count = %z, .array_count = %z, .loop_count = %z, .writing_uses = %u,",
        signature->scalar_count, signature->array_count, program->nest_count, writing_uses);
    put(writer,
        ".scalars = loop_scalar_list, .arrays = loop_array_list, .loops = loop_list, "
        ".shape = loop_shape, .list_fields = loop_list_fields, .set_up = %s, .serial = "
        "{loop_call}};",
        signature->set_up ? "loop_set_up" : "0");
}

void write_serial(Writer *writer, unsigned writing_uses) {
    const Program *program = writer->program;
    put_includes(writer, "loop_cpu.h");
    FOR_EACH_ITEM(item, &program->unit)
    if (!item_is_code_or_data(item) || item->needed)
        write_as_written(writer, item);
    write_caller(writer, "loop_call", program->signature.step);
    if (program->signature.set_up)
        write_caller(writer, "loop_set_up", program->signature.set_up);
    write_fields(writer);
    write_parameters(writer);
    write_loops(writer);
    write_with_macros(writer);
    write_program(writer, writing_uses);
    put_line(writer, "");
}
