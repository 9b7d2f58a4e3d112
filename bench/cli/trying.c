/* The command that measures a user's own loops: try. It builds a plug-in, and hands that to ask or
 * to run. */
#include "commands.h"

#include "loops/compile.h"
#include "support/names.h"
#include "support/streams.h"
#include "support/supervisor.h"

#include <stdlib.h>

enum { MOST_PLUGIN_BYTES = 1 << 30 };

static bool save_plugin(const Options *options, const Compiled *compiled, Error *error) {
    const char *path = options->save_plugin;
    char *content = NULL;
    size_t bytes = 0;
    FILE *out = NULL;
    bool opened = file_read(compiled->plugin.text, MOST_PLUGIN_BYTES, &content, &bytes, error);
    /* A run that has the old one loaded keeps it. */
    opened = opened && (remove(path), file_create(path, &out, error));
    if (opened)
        fwrite(content, 1, bytes, out);
    free(content);
    if (!opened || !file_close(out, path, error))
        return false;
    fputs("The plug-in is built. To measure it: breakeven run --plugin ", stderr);
    name_print_for_shell(stderr, path);
    fputc('\n', stderr);
    return true;
}

static bool check_options(const Options *options, bool sweeps, Error *error) {
    const char *saved = options->save_plugin;
    if (saved && (strlen(saved) < 3 || !same(saved + strlen(saved) - 3, ".so")))
        return FAIL(error, EXIT_USAGE, "--save-plugin %.200s: the name must end in .so", saved);
    if (sweeps && options->save_output)
        return FAIL(error, EXIT_USAGE, "--save-output is for one size, and not for --sweep size");
    const char *flag = options->resume    ? "resume"
                       : options->quick   ? "quick"
                       : options->full    ? "full"
                       : options->details ? "details"
                                          : NULL;
    return sweeps || !flag || FAIL(error, EXIT_USAGE, "--%s needs --sweep size", flag);
}

/* --set n=100 is --size 100, where n is the size. */
static bool take_size_by_name(Settings *job, const char *name, Error *error) {
    const char *value = same(name, "size") ? NULL : settings_get(job, name);
    if (!value)
        return true;
    if (settings_get(job, "size"))
        return FAIL(error, EXIT_USAGE, "--set %s and --size exclude each other", name);
    Short size = short_text("%s", value);
    settings_remove(job, name);
    return settings_set(job, "size", size.text);
}

bool command_try(const Options *given, Error *error) {
    Options options = *given;
    Compiled compiled;
    bool sweeps = options.sweep && same(options.sweep, "size");
    Compilation compilation = {options.words[0], options.machine.isa, !options.machine.cpu_only,
                               .is_portable = options.save_plugin,
                               .no_sandbox = options.no_sandbox};
    if (!check_options(&options, sweeps, error) || !compile_loops(compilation, &compiled, error) ||
        !take_size_by_name(&options.job, compiled.size_name.text, error))
        return false;
    if (compilation.wants_gpu && !compiled.has_gpu_half) {
        static const char no_nvcc[] =
            "there is no nvcc on the PATH or in CUDACXX to compile the GPU half";
        if (options.machine.require_gpu)
            return FAIL(error, EXIT_NO_GPU, "a GPU is required, but %s", no_nvcc);
        fprintf(stderr, "Only the CPU half is built: %s.\n", no_nvcc);
    }
    options.word_count = 0;
    options.machine.plugins = (Repeated){{compiled.plugin.text}, 1};
    options.tries_loops = true;
    if (options.save_plugin && !save_plugin(&options, &compiled, error))
        return false;
    if (!supervisor_start((Patience){options.call_limit_s, options.budget_s, options.no_sandbox},
                          error) ||
        !streams_discard_others(error))
        return false;
    return (sweeps ? command_run : command_ask)(&options, error);
}
