/* What the files for both sides have alike. */
#include "translate.h"

void write_scalars(Writer *writer, const Nest *nest) {
    put(writer, "struct loop_scalars_%z { char loop_first;", nest_number(writer, nest));
    FOR_EACH_CAPTURE(capture, nest, ~0U)
    if (is_handed_over(capture))
        put(writer, "%U %N;", capture->variable, capture->variable->name);
    put(writer, "};");
}

void write_locals(Writer *writer, const Nest *nest) {
    FOR_EACH_CAPTURE(capture, nest, TABLES | TOTALS) {
        const Variable *variable = capture->variable;
        if (capture->kind == CAPTURE_TABLE)
            put(writer, "%T %S = %S;", variable, variable->declarator, variable->initialiser);
        else if (capture->op == LOOP_SUM)
            put(writer, "%U %N = 0;", variable, variable->name);
        else
            put(writer, "%U %N = loop_values.%N;", variable, variable->name, variable->name);
    }
}

void write_privates(Writer *writer, const Nest *nest) {
    FOR_EACH_CAPTURE(capture, nest, PRIVATES) {
        const Variable *variable = capture->variable;
        put(writer, "%T %S", variable, variable->declarator);
        if (is_handed_over(capture))
            put(writer, "= loop_values.%N", variable->name);
        put(writer, ";");
    }
}

void write_caller(Writer *writer, const char *name, const Item *function) {
    const Signature *signature = &writer->program->signature;
    bool is_step = function == signature->step;
    put(writer, "static void %s(const LoopValue *loop_scalars, void *const *loop_arrays%s) {", name,
        is_step ? ", void *loop_result" : "");
    if (is_step && signature->returns)
        put(writer, "*(%U *)loop_result =", &function->first);
    put(writer, "%N(", function->first.name);
    Span list = function->first.parameters;
    for (Variable parameter; take_parameter(&list, &parameter);
         put(writer, is_empty(list) ? "" : ",")) {
        if (parameter.rank)
            put(writer, "loop_arrays[%z]",
                (size_t)old_signature_array(signature, parameter.name->text));
        else
            put(writer, "LOOP_AS((%U)0, loop_scalars[%z])", &parameter,
                (size_t)old_signature_scalar(signature, parameter.name->text));
    }
    put(writer, "); }");
}
