/* A tool of the build: translates the patterns' plain rungs for the GPU, as `try` would.
 *
 * Usage: plain_rungs PREPROCESSED BITS HOST.c KERNELS.cu
 *
 * Each function NAME_plain becomes NAME_plain_BITS, whose loops run as kernels. */
#include "commands/try/function/translate.h"
#include "support/files.h"

#include <stdlib.h>

static bool is_rung(const Item *item) {
    const char *ending = is_empty(item->body) ? NULL : strrchr(item->first.name->text, '_');
    return ending && same(ending, "_plain");
}

static void write_host(Writer *writer, const char *bits) {
    const Program *program = writer->program;
    put_includes(writer, "loop_cpu.h");
    put_line(writer, "#include \"plain_run.h\"");
    /* Not weak, or the linker would leave the kernels in their archive. */
    put_line(writer, "extern const LoopGpu loop_gpu;");
    FOR_EACH_ITEM(item, &program->unit) {
        for (size_t i = 0; i < program->nest_count; i++)
            if (program->nests[i].function == item)
                write_scalars(writer, &program->nests[i]);
        if (item->launches)
            write_host_function(writer, item);
        else if (!item_is_code_or_data(item) || item->needed)
            put_item(writer, item, item->all.end);
        if (is_rung(item))
            put(writer,
                "const char *%s_%s(const BeCall *call) { plain_begin(&loop_gpu, call->stream); "
                "const char *failure = %N(call); return failure ? failure : plain_end(); }",
                item->first.name->text, bits, item->first.name);
    }
}

static bool write_file(const Program *program, Dialect dialect, const char *bits, const char *path,
                       Error *error) {
    Writer writer = {.program = program, .dialect = dialect};
    if (!file_create(path, &writer.out, error))
        return false;
    put_line(&writer, short_string("#define loop_gpu loop_gpu_%s", bits).text);
    if (dialect == AS_CUDA)
        write_cuda(&writer);
    else
        write_host(&writer, bits);
    put_line(&writer, "");
    return file_close(writer.out, path, error);
}

int main(int count, char **arguments) {
    static Program program;
    static char *text;
    Error error = {EXIT_USAGE, "it takes four arguments"};
    size_t bytes = 0;
    bool done = count == 5 && file_read(arguments[1], 64 << 20, &text, &bytes, &error) &&
                program_read_all(text, is_rung, &program, &error) &&
                write_file(&program, AS_PARALLEL, arguments[2], arguments[3], &error) &&
                write_file(&program, AS_CUDA, arguments[2], arguments[4], &error);
    if (!done)
        fprintf(stderr, "plain_rungs: %s\n", error.message);
    return done ? EXIT_DONE : (int)error.status;
}
