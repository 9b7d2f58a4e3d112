#include "script.h"

#include "support/names.h"

static const char catching[] =
    "\n"
    "# srun hands USR1 on to its task, but would kill the task for a TERM.\n"
    "stopped='' child=''\n"
    "trap 'stopped=yes; [ -z \"$child\" ] || kill -USR1 \"$child\" 2>/dev/null' USR1 TERM INT\n";

static const char finding_modules[] =
    "\n"
    "# shellcheck source=/dev/null\n"
    "command -v module >/dev/null || { path=$PATH; . /etc/profile; PATH=$path:$PATH; }\n";

static const char building[] =
    "\n"
    "cuda=ON\n"
    "[ \"$side\" != --cpu-only ] || cuda=OFF\n"
    "cmake -S \"$source\" -B \"$build\" -DBREAKEVEN_CUDA=$cuda -DBUILD_TESTING=OFF &&\n"
    "    cmake --build \"$build\" --target breakeven --parallel \"$cores\" ||\n"
    "    [ -n \"$stopped\" ] || exit 1\n"
    "program=$build/breakeven\n";

static const char using_all_cores[] =
    "\n"
    "# A value from the login shell or a module could hold the CPU side to one core.\n"
    "export OMP_NUM_THREADS=$cores\n";

static const char trying_before_launcher[] =
    "# Nothing of it can be resumed, so it goes on to its end or until it is killed.\n"
    "[ -z \"$stopped\" ] || exit 1\n"
    "trap - TERM INT\n";

static const char trying_after_launcher[] =
    "\"$program\" try \"$side\" --out \"$results\" \"${arguments[@]}\"\n"
    "status=$?\n";

static const char measuring_before_launcher[] =
    "said=$(mktemp) || exit 1\n"
    "trap 'rm -f \"$said\"' EXIT\n"
    "\n"
    "# The run is in the background, since bash takes no signal during a foreground command.\n"
    "measure() {\n"
    "    : >\"$said\"\n"
    "    status=85\n"
    "    [ -z \"$stopped\" ] || return\n"
    "    ";

static const char measuring_after_launcher[] =
    "\"$program\" run \"$side\" --resume --out \"$results\" \"${arguments[@]}\" 2>>\"$said\" "
    "&\n"
    "    child=$!\n"
    "    (trap '' USR1 TERM; exec tail -n +1 -f -s 0.1 --pid=\"$child\" \"$said\" >&2) &\n"
    "    while kill -0 \"$child\" 2>/dev/null; do wait \"$child\"; done\n"
    "    wait \"$child\"\n"
    "    status=$? child=''\n"
    "    wait\n"
    "    # The signal came before the program was ready for it.\n"
    "    [ \"$status\" != $((128 + $(kill -l USR1))) ] || status=85\n"
    "}\n"
    "\n"
    "measure\n"
    "# Times from another CPU, driver or build must not be mixed with these.\n"
    "if [ \"$status\" = 2 ] && grep -q 'breakeven: cannot resume' \"$said\"; then\n"
    "    aside=$(mktemp -d \"$results/earlier-XXXXXX\") || exit 1\n"
    "    for file in \"$results\"/*; do\n"
    "        [[ $file == \"$results\"/earlier-* ]] || mv \"$file\" \"$aside\" || exit 1\n"
    "    done\n"
    "    echo \"Starting afresh. The earlier results are in $aside\" >&2\n"
    "    measure\n"
    "fi\n"
    "# A job with a --budget is done when that is spent.\n"
    "if [ \"$status\" = 85 ] && grep -q 'breakeven: the budget is spent' \"$said\"; then\n"
    "    status=0\n"
    "fi\n";

void script_print_variable(FILE *out, const char *name, const char *value) {
    fprintf(out, "%s=", name);
    name_print_for_shell(out, value);
    fputc('\n', out);
}

void script_print_arguments(FILE *out, const Batch *batch, bool files_travel) {
    fputs("arguments=(", out);
    for (size_t i = 0; i < batch->argument_count; i++) {
        const RunArgument *argument = &batch->arguments[i];
        Path moved = {""};
        if (files_travel && argument->file)
            APPEND(moved.text, "%.*s./%s", (int)(argument->file - argument->text), argument->text,
                   basename(argument->file));
        fputs(i > 0 ? " " : "", out);
        name_print_for_shell(out, moved.text[0] ? moved.text : argument->text);
    }
    fputs(")\n", out);
}

void script_print_preparation(FILE *out, const Batch *batch) {
    fputs(catching, out);
    fputs(batch->module_count ? finding_modules : "", out);
    for (size_t i = 0; i < batch->module_count; i++) {
        fputs("module load ", out);
        name_print_for_shell(out, batch->modules[i]);
        fputs(" || exit 1\n", out);
    }
    fputs(batch->build ? building : "", out);
}

void script_print_measuring(FILE *out, const Batch *batch, const char *launcher) {
    fputs(using_all_cores, out);
    fputs(batch->tries ? trying_before_launcher : measuring_before_launcher, out);
    fputs(launcher, out);
    fputs(batch->tries ? trying_after_launcher : measuring_after_launcher, out);
}
