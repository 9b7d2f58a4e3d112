#include "writer.h"

#include <stdarg.h>

void put_line(Writer *writer, const char *text) {
    fprintf(writer->out, "\n%s\n", text);
    writer->file = NULL;
}

void put_place(Writer *writer, const Token *token) {
    if (writer->file != token->file || writer->line != token->line)
        fprintf(writer->out, "\n#line %u %s\n", token->line, token->file);
    writer->file = token->file;
    writer->line = token->line;
}

void put_includes(Writer *writer, const char *header) {
    if (writer->dialect != AS_CUDA)
        put_line(writer, writer->program->unit.tokens.includes);
    put_line(writer, short_string("#include <%s>", header).text);
}

/* C lets a variable be called `new`, and CUDA has variables of its own. */
static void put_text(const Writer *writer, const Token *token) {
    static const char taken[] =
        " new delete class this template typename namespace using try catch throw operator private "
        "public protected friend virtual explicit export mutable and or not xor compl bitand bitor "
        "concept requires decltype constexpr noexcept nullptr typeid threadIdx blockIdx blockDim "
        "gridDim warpSize ";
    bool is_cuda = writer->dialect == AS_CUDA;
    if (!(is_cuda && is(token, "register")))
        fprintf(writer->out, "%s%s ", token->text, is_cuda && is_among(token, taken) ? "_" : "");
}

static void put_token(Writer *writer, const Token *token) {
    put_place(writer, token);
    put_text(writer, token);
}

/* Those that tell the compiler how to treat a serial loop, or how to lay out a struct, stay. */
static void put_pragma(Writer *writer, Token *pragma) {
    bool is_for_cpu = is(pragma + 1, "GCC") || is(pragma + 1, "clang") ||
                      (is(pragma + 1, "omp") && is_among(pragma + 2, " simd declare ") &&
                       !is(pragma + 3, "target"));
    if (!is(pragma + 1, "pack") && !(is_for_cpu && writer->dialect == AS_PARALLEL))
        return;
    put_place(writer, pragma);
    fputs("\n#pragma ", writer->out);
    FOR_EACH_TOKEN(token, inside(pragma))
    put_text(writer, token);
    put_line(writer, "");
}

static void put_addition(Writer *writer, const Addition *addition) {
    const Capture *capture = nest_capture(writer->nest, addition->target.first->variable);
    const char *sign = addition->subtracts ? "-" : "+",
               *one = is_empty(addition->amount) ? "1" : "";
    if (capture && capture->kind == CAPTURE_TOTAL)
        put(writer, "%S %s= (%S%s);", addition->target, sign, addition->amount, one);
    else if (writer->dialect == AS_CUDA)
        put(writer, "loop_add(&(%S), %s(%S%s));", addition->target, sign, addition->amount, one);
    else
        put(writer,
            "{ __auto_type loop_to = &(%S); __auto_type loop_amount = %s(%S%s); "
            "LOOP_ADD(loop_to, loop_amount); }",
            addition->target, sign, addition->amount, one);
}

static void put_code(Writer *writer, Span span) {
    FOR_EACH_TOKEN(token, span) {
        Addition addition;
        if (writer->dialect != AS_WRITTEN && addition_at(writer->nest, token, &addition)) {
            put_addition(writer, &addition);
            token = addition.all.end - 1;
        } else if (token->kind == TOKEN_PRAGMA) {
            put_pragma(writer, token);
            token = token->closer;
        } else {
            put_token(writer, token);
        }
    }
}

static void put_span(Writer *writer, Span span) {
    FOR_EACH_TOKEN(token, span)
    put_token(writer, token);
}

static void put_type(Writer *writer, Span type, bool with_const) {
    for (Token *token = type.first; token < type.end; token = after(token)) {
        if (is_among(token, " __attribute__ _Alignas "))
            token++;
        else if (!is_among(token,
                           " static extern register auto inline __inline __inline__ volatile ") &&
                 (with_const || !is(token, "const")))
            put_span(writer, (Span){token, after(token)});
    }
}

void put(Writer *writer, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    for (; *format; format++) {
        char conversion = *format == '%' ? *++format : '\0';
        if (conversion == 's')
            fputs(va_arg(arguments, const char *), writer->out);
        else if (conversion == 'u')
            fprintf(writer->out, "%u", va_arg(arguments, unsigned));
        else if (conversion == 'z')
            fprintf(writer->out, "%zu", va_arg(arguments, size_t));
        else if (conversion == 'S' || conversion == 'C')
            (conversion == 'S' ? put_span : put_code)(writer, va_arg(arguments, Span));
        else if (conversion == 'N')
            put_text(writer, va_arg(arguments, const Token *));
        else if (conversion == 'T' || conversion == 'U')
            put_type(writer, va_arg(arguments, const Variable *)->type, conversion == 'T');
        else
            fputc(*format, writer->out);
    }
    fputc(' ', writer->out);
    va_end(arguments);
}

void put_item(Writer *writer, const Item *item, Token *end) {
    const Item *definition =
        item->first.name ? unit_find(&writer->program->unit, item->first.name->text) : NULL;
    bool is_defined =
        definition && (!definition->is_data || !is_empty(definition->first.initialiser) ||
                       find_among(definition->type, " extern ") == definition->type.end);
    bool is_own =
        is_defined && !item->is_typedef && find_among(item->type, " static ") == item->type.end;
    Token *external = is_own ? find_among(item->type, " extern ") : item->type.end;
    put_place(writer, item->all.first);
    put(writer, is_own ? "static" : "");
    if (external < item->type.end)
        put(writer, "%C%C", (Span){item->all.first, external}, (Span){external + 1, end});
    else
        put(writer, "%C", (Span){item->all.first, end});
}
