/* Any plain word may be one of the user's macros, so the calls use only names that start with be_.
 */
#include "glue.h"

void put_c_string(FILE *out, const char *text) {
    fputc('"', out);
    for (const unsigned char *at = (const unsigned char *)text; *at; at++)
        fprintf(out, *at < ' ' || strchr("\"\\?", *at) ? "\\%03o" : "%c", *at);
    fputc('"', out);
}

/* On x86, fmin and fmax are calls, which keep a loop from being vectorised. A NaN still loses to a
 * number in these. */
void glue_write_prelude(FILE *out, const TriedFile *tried) {
    Words choosers = WORDS("fmin", "fmax", "fminf", "fmaxf");
    fputs("int be_tried_mark(int, int);\n#if defined(__FAST_MATH__) && defined(__x86_64__)\n", out);
    for (size_t i = 0; i < choosers.count; i++) {
        const char *name = choosers.items[i], *type = name[4] ? "float" : "double";
        if (words_have(tried->usage.callees, name))
            fprintf(out,
                    "extern __inline __attribute__((gnu_inline, always_inline)) %s %s(%s a, %s b) "
                    "{ return ((a %c b) | (b != b)) ? a : b; }\n",
                    type, name, type, type, name[2] == 'i' ? '<' : '>');
    }
    fputs("#endif\n", out);
}

/* Whole numbers are 64 bits wide here, so that an extent cannot overflow unseen. */
static const char *wide_type(const Scalar *scalar) {
    if (scalar->type.kind == LOOP_REAL)
        return "double";
    return scalar->type.kind == LOOP_UNSIGNED && scalar->type.bytes == 8 ? "__UINT64_TYPE__"
                                                                         : "__INT64_TYPE__";
}

static const char *stored_scalar(const Signature *signature, size_t s) {
    return text_of("((%s *)be_scalars)[%zu]", wide_type(&signature->scalars[s]), s);
}

static void put_call(FILE *out, const Signature *signature, const Function *function) {
    fprintf(out, "%s(", function->name);
    for (size_t i = 0; i < function->parameters.count; i++) {
        const char *name = function->parameters.items[i];
        int array = signature_array(signature, name);
        fprintf(out, "%s%s", i > 0 ? ", " : "",
                array >= 0 ? text_of("BE_ARRAY(%d)", array)
                           : stored_scalar(signature, (size_t)signature_scalar(signature, name)));
    }
    fputs(");\n", out);
}

/* An array that seems to come from malloc overlaps no other. The empty asm keeps its writes. */
static void put_entries(FILE *out, const TriedFile *tried) {
    const Signature *signature = &tried->signature;
    fputs("#ifdef BE_FOLLOWS_ARRAYS\n"
          "void *be_tried_array(void *const *, int) __attribute__((malloc));\n"
          "#define BE_ARRAY(a) ({ void *be_array = be_tried_array(be_arrays, a); "
          "__asm__ __volatile__(\"\" : : \"r\"(be_array) : \"memory\"); be_array; })\n"
          "#define BE_ENTRY __attribute__((externally_visible)) void\n"
          "#else\n#define BE_ARRAY(a) be_arrays[a]\n#define BE_ENTRY void\n#endif\n",
          out);
    fputs("BE_ENTRY be_tried_call(const void *be_scalars, void *const *be_arrays, void *be_result) "
          "{\n",
          out);
    fputs(signature->result.bytes ? "__auto_type be_value = " : "", out);
    put_call(out, signature, &signature->step);
    fputs(signature->result.bytes ? "__builtin_memcpy(be_result, &be_value, sizeof be_value);" : "",
          out);
    fputs("}\nBE_ENTRY be_tried_set_up(const void *be_scalars, void *const *be_arrays) {\n", out);
    if (signature->set_up.name)
        put_call(out, signature, &signature->set_up);
    fputs("}\nBE_ENTRY be_tried_expose(void) {\n", out);
    for (size_t i = 0; i < tried->usage.results.count; i++)
        fprintf(out, "__asm__ __volatile__(\"\" : : \"r\"(&%s) : \"memory\");\n",
                tried->usage.results.items[i]);
    fputs("}\n", out);
}

static bool has_default(const Signature *signature, size_t s) {
    return s > LOOP_STEPS && signature->scalars[s].value;
}

static void put_scalar(FILE *out, const Signature *signature, size_t s) {
    const Scalar *scalar = &signature->scalars[s];
    if (has_default(signature, s))
        fprintf(out, "if (!be_given[%zu]) %s = (%s);\n", s, stored_scalar(signature, s),
                scalar->value);
    fprintf(out, "#ifndef %s\n%s %s = %s;\n#endif\n", scalar->name, wide_type(scalar), scalar->name,
            stored_scalar(signature, s));
}

/* Scalars with no default come first, since the others may be worked out from them. */
static void put_shape(FILE *out, const Signature *signature) {
    fprintf(out,
            "double be_tried_shape(void *be_scalars, const _Bool *be_given, "
            "__INT64_TYPE__ (*be_extents)[%d]) {\n",
            LOOP_RANK);
    for (size_t s = 0; s < signature->scalar_count; s++)
        if (!has_default(signature, s))
            put_scalar(out, signature, s);
    for (size_t s = 0; s < signature->scalar_count; s++)
        if (has_default(signature, s))
            put_scalar(out, signature, s);
    for (size_t a = 0; a < signature->array_count; a++)
        for (size_t d = 0; d < signature->arrays[a].extents.count; d++)
            fprintf(out, "be_extents[%zu][%zu] = (%s);\n", a, d,
                    signature->arrays[a].extents.items[d]);
    fprintf(out, "return (%s);\n}\n", signature->flops ? signature->flops : "0");
}

static const char *or_else(const char *value, const char *usual) {
    return value ? value : usual;
}

void glue_write_calls(FILE *out, const TriedFile *tried) {
    const Signature *signature = &tried->signature;
    fputs("\n\n#line 1 \"(the values in the #pragma breakeven)\"\n", out);
    put_entries(out, tried);
    fputs("#ifdef BE_DESCRIBES\n", out);
    put_shape(out, signature);
    fprintf(out,
            "double be_tried_value(int be_which) {\n"
            "const double be_values[] = {(%s), (%s), (%s), (%s), (%s)};\n"
            "return be_values[be_which];\n}\n#endif\n",
            signature->scalars[LOOP_SIZE].value, or_else(signature->scalars[LOOP_STEPS].value, "1"),
            or_else(signature->least_size, "16"), or_else(signature->tolerance, "0"),
            or_else(signature->absolute, "0"));
}

static void put_element(FILE *out, const char *name, Element element, size_t rank) {
    fprintf(out, "{\"%s\", %zu, %zu, (const LoopField[]){", name, element.bytes, rank);
    for (const LoopField *field = element.fields; field < element.fields + element.field_count;
         field++)
        fprintf(out, "{\"%s\", %zu, %zu, %d}, ", field->name, field->offset, field->bytes,
                (int)field->kind);
    fprintf(out, "{0}}, %zu", element.field_count);
}

static int scalar_that_is(const Signature *signature, Words extents, size_t d) {
    return d < extents.count ? signature_scalar(signature, extents.items[d]) : -1;
}

static void put_parameters(FILE *out, const TriedFile *tried) {
    const Signature *signature = &tried->signature;
    fputs("static const LoopScalar scalars[] = {\n", out);
    for (const Scalar *scalar = signature->scalars;
         scalar < signature->scalars + signature->scalar_count; scalar++)
        fprintf(out, "{\"%s\", %d, %zu, %d},\n", scalar->name, (int)scalar->type.kind,
                scalar->type.bytes, scalar->value != NULL);
    fputs("};\nstatic const LoopArray arrays[] = {\n", out);
    for (size_t a = 0; a < signature->array_count; a++) {
        const ArrayParameter *array = &signature->arrays[a];
        put_element(out, array->name, array->element, array->extents.count);
        fprintf(out, ", %d, %d, %d, %d, %d, {%d, %d}},\n", array->is_const, array->is_work,
                array->is_set_up, tried->directives.sums_array[a], array->input,
                scalar_that_is(signature, array->extents, 0),
                scalar_that_is(signature, array->extents, 1));
    }
    put_element(out, "the result", signature->result, 0);
    fputs("}};\n", out);
}

/* The linker marks the ends of a section whose name could be a variable's. */
static void put_builds(FILE *out, const TriedFile *tried) {
    fputs("#define DECLARE(name) void be_tried_call_##name(const void *, void *const *, void *), "
          "be_tried_set_up_##name(const void *, void *const *), be_tried_expose_##name(void); "
          "extern char __attribute__((weak)) __start_be_data_##name[], __stop_be_data_##name[], "
          "__start_be_bss_##name[], __stop_be_bss_##name[];\n"
          "#define BUILD(name, ...) {__VA_ARGS__, be_tried_call_##name, be_tried_set_up_##name, "
          "be_tried_expose_##name, {{__start_be_data_##name, __stop_be_data_##name}, "
          "{__start_be_bss_##name, __stop_be_bss_##name}}},\n",
          out);
    for (size_t i = 0; i < tried->build_count; i++)
        fprintf(out, "DECLARE(%s)\n", tried->builds[i].name);
    fputs("static const LoopBuild builds[] = {\n", out);
    for (const BuildName *build = tried->builds; build < tried->builds + tried->build_count;
         build++)
        fprintf(out, "BUILD(%s, %d, %d)\n", build->name, (int)build->way, (int)build->needs);
    fputs("};\n", out);
}

static void put_kernel_files(FILE *out, Words paths) {
    for (size_t i = 0; i < paths.count; i++)
        fprintf(out,
                "__asm__(\".pushsection .rodata; start%zu: .incbin \\\"%s\\\"; end%zu: "
                ".popsection\");\n"
                "extern const unsigned char __attribute__((visibility(\"hidden\"))) start%zu[], "
                "end%zu[];\n",
                i, path_last_name(paths.items[i]), i, i, i);
    fputs("static const LoopFile kernel_files[] = {\n", out);
    for (size_t i = 0; i < paths.count; i++)
        fprintf(out, "{\"%s\", start%zu, end%zu},\n", path_last_name(paths.items[i]), i, i);
    fputs("{0}};\n", out);
}

/* A sweep doubles the size if the data grows faster than that, and otherwise takes larger steps. */
static unsigned growth_of(const Signature *signature) {
    for (size_t a = 0; a < signature->array_count; a++) {
        size_t factors = 0;
        for (size_t d = 0; d < signature->arrays[a].extents.count; d++) {
            Words names = names_in(signature->arrays[a].extents.items[d]);
            for (size_t i = 0; i < names.count; i++)
                factors += signature_scalar(signature, names.items[i]) >= 0;
        }
        if (factors > 1)
            return 2;
    }
    return 4;
}

void glue_write_tables(FILE *out, const TriedFile *tried, Words kernel_files) {
    const Signature *signature = &tried->signature;
    const Usage *usage = &tried->usage;
    fputs("#include <loop.h>\n", out);
    put_parameters(out, tried);
    put_builds(out, tried);
    put_kernel_files(out, kernel_files);
    fputs("static const LoopDirective directives[] = {", out);
    for (size_t i = 0; i < tried->directives.count; i++) {
        fputc('{', out);
        put_c_string(out, tried->directives.items[i].place);
        fprintf(out, ", \"%s\", \"%s\"}, ", or_else(tried->directives.items[i].inner_index, ""),
                or_else(tried->directives.items[i].shared_index, ""));
    }
    fprintf(out, "};\nconst LoopProgram loop_program = {\"%s\", ", tried->name);
    put_c_string(out, tried->file);
    fprintf(out,
            ", .growth = %u, .has_f32 = %d, .has_f64 = %d, .counts_flops = %d,\n"
            ".has_own_steps = %d, .has_set_up = %d, .has_state = %d, .uses_rand = %d,\n",
            growth_of(signature), usage->has_f32, usage->has_f64, signature->flops != NULL,
            signature->scalars[LOOP_STEPS].is_parameter, signature->set_up.name != NULL,
            usage->has_state, words_last(usage->callees, "rand random ?rand48") != NULL);
    fprintf(out,
            ".scalar_count = %zu, .array_count = %zu, .build_count = %zu, "
            ".directive_count = %zu, .kernel_file_count = %zu,\n.scalars = scalars, .arrays = "
            "arrays, .builds = builds, "
            ".directives = directives, .kernel_files = kernel_files};\n",
            signature->scalar_count, signature->array_count, tried->build_count,
            tried->directives.count, kernel_files.count);
}
