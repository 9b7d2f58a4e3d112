#include "commands.h"

#include "build_facts.h"
#include "support/streams.h"
#include "support/supervisor.h"
#include "support/whereabouts.h"

#include <errno.h>

typedef struct {
    const char *name, *arguments, *summary, *examples;
    unsigned groups;
    size_t fewest_words, most_words;
    bool (*act)(const Options *options, Error *error);
} Command;

static const Command commands[] = {
    {"run", "[WORKLOAD...]", "sweep the sizes, print the verdicts, and write results and a report",
     "  breakeven run\n"
     "  breakeven run --suite patterns --quick\n"
     "  breakeven run sort --dtype f64 --out results/sort-f64\n",
     RUN_TAKES, 0, MOST_WORDS, command_run},
    {"ask", "WORKLOAD", "measure one exact case and explain it",
     "  breakeven ask matmul --shape 1x30x100\n"
     "  breakeven ask sort --size 16M --order nearly-sorted --format json\n"
     "  breakeven ask matmul --size 500 --machine data/machines/h100\n"
     "  breakeven ask dot --size 10000 --dtype f64 --keep all --calls 100\n"
     "  breakeven ask mlp-train --input data/inputs/digits.csv --layers 64,128,10\n",
     MEASURING_TAKES | TAKES_QUESTION, 0, 1, command_ask},
    {"try", "FILE.c", "measure your own loops, in plain C, on both sides",
     "  breakeven try examples/loops/saxpy.c\n"
     "  breakeven try examples/loops/heat.c --size 512 --steps 200 --set alpha=0.1\n"
     "  breakeven try examples/loops/nbody.c --sweep size\n",
     (RUN_TAKES & ~(TAKES_PLUGIN | TAKES_WORKLOAD | TAKES_SUITE)) | TAKES_QUESTION |
         TAKES_OWN_LOOPS,
     1, 1, command_try},
    {"watch", "-- PROGRAM...",
     "see what an unmodified program would gain; or with a DIR, judge its recording",
     "  breakeven watch -- python3 examples/pca.py\n"
     "  breakeven watch --out results/weather -- ./weather 200\n"
     "  breakeven watch results/weather --machine data/machines/h200 --format json\n",
     TAKES_WATCH | TAKES_MACHINE | TAKES_RECORDED | TAKES_OUT | TAKES_FORMAT, 1, MOST_WORDS,
     command_watch},
    {"report", "DIR", "print the verdicts, and write plots and report.html, from stored results",
     "  breakeven report data/machines/h100 --out results/h100\n",
     TAKES_OUT | TAKES_FORMAT | TAKES_DETAILS, 1, 1, command_report},
    {"claims", "DIR", "judge ten common claims about GPUs by stored results",
     "  breakeven claims data/machines/h100\n", TAKES_FORMAT, 1, 1, command_claims},
    {"compare", "DIR DIR...", "put machines or runs side by side",
     "  breakeven compare results/* --out comparison\n"
     "  breakeven compare a b --name a=H100 --name b=Xeon --cost H100=3.5 --cost Xeon=0.4\n"
     "  breakeven compare before after --fail-on-regression\n",
     TAKES_OUT | TAKES_FORMAT | TAKES_COMPARISON, 2, MOST_WORDS, command_compare},
    {"estimate", "", "predict your own loop on a measured machine, before porting it",
     "  breakeven estimate --cpu-time 8ms --bytes-in 32MiB --bytes-out 28MiB --flops 5e7 --calls "
     "500\n"
     "  breakeven estimate --machine data/machines/h100 --cpu-time 2s --bytes-in 1GB --share 30%\n",
     TAKES_LOOP | TAKES_RECORDED | TAKES_FORMAT, 0, 0, command_estimate},
    {"new", "NAME", "write a working plug-in to put your own loop in; or for NAME.c, a file to try",
     "  breakeven new blur.c\n  breakeven new blur\n", TAKES_OUT, 1, 1, command_new},
    {"info", "", "describe this machine and each of its GPUs", "  breakeven info --format json\n",
     TAKES_MACHINE | TAKES_FORMAT, 0, 0, command_info},
    {"list", "", "list the workloads and their variants", "  breakeven list\n",
     TAKES_PLUGIN | TAKES_MACHINE | TAKES_FORMAT, 0, 0, command_list},
    {"check", "[WORKLOAD...]", "check every variant against its reference",
     "  breakeven check --require-gpu\n"
     "  breakeven check matmul --shape 67x65x70\n",
     TAKES_MACHINE | TAKES_PLUGIN | TAKES_JOB | TAKES_WORKLOAD | TAKES_SEED | TAKES_QUICK |
         TAKES_SUITE | TAKES_FORMAT,
     0, MOST_WORDS, command_check},
    {"jobs", "slurm|condor [TYPE...]",
     "write a job for each type of node; what follows -- goes to run",
     "  breakeven jobs slurm --account physics --module cuda/12.4 --submit\n"
     "  breakeven jobs slurm --cpu-only --option qos=short --option exclusive\n"
     "  breakeven jobs condor 'Tesla T4' --build -- --quick\n",
     TAKES_OUT | TAKES_SCHEDULER, 1, MOST_WORDS, command_jobs},
};

static void print_overview(FILE *out) {
    fputs("breakeven: from what size does the GPU beat the CPU on this machine, transfers "
          "included?\n\n"
          "usage: breakeven COMMAND [OPTION...]\n\n",
          out);
    for (const Command *command = commands; command < commands + COUNT_OF(commands); command++)
        fprintf(out, "  %-21s %s\n", short_text("%s %s", command->name, command->arguments).text,
                command->summary);
    fputs("\nexamples:\n", out);
    enum { COMMANDS_WITH_EXAMPLES = 6 };
    for (size_t i = 0; i < COMMANDS_WITH_EXAMPLES; i++)
        fputs(commands[i].examples, out);
    fputs("\n`breakeven COMMAND --help` lists a command's options.\n"
          "exit status: 0 done, 1 a wrong answer or a failure, 2 bad usage or input, 3 no usable "
          "GPU,\n"
          "             85 stopped early and resumable\n",
          out);
}

static bool dispatch(const Command *command, int count, char **arguments, Error *error) {
    Options options;
    if (!options_read(count, arguments, command->name, command->groups, &options, error))
        return false;
    if (options.help) {
        fprintf(our_stdout(), "usage: breakeven %s %s%s[OPTION...]\n\nTo %s.\n\n", command->name,
                command->arguments, *command->arguments ? " " : "", command->summary);
        options_print_help(our_stdout(), command->groups);
        fprintf(our_stdout(), "\nexamples:\n%s", command->examples);
        return true;
    }
    if (options.word_count < command->fewest_words)
        return FAIL(error, EXIT_USAGE, "%s needs a %s; see `breakeven %s --help`", command->name,
                    command->arguments, command->name);
    if (options.word_count > command->most_words)
        return FAIL(error, EXIT_USAGE, "%s does not expect '%.80s'; see `breakeven %s --help`",
                    command->name, options.words[command->most_words], command->name);
    options.program = program_invocation_name;
    Patience patience = {options.call_limit_s, options.budget_s, options.no_sandbox};
    if (options.machine.plugins.count > 0 && !supervisor_start(patience, error))
        return false;
    return command->act(&options, error);
}

static bool act(int count, char **arguments, Error *error) {
    if (count == 0) {
        print_overview(stderr);
        return FAIL(error, EXIT_USAGE, "no command was given");
    }
    const char *name = arguments[0];
    bool wants_help = same(name, "--help") || same(name, "-h") || same(name, "help");
    for (const Command *command = commands; command < commands + COUNT_OF(commands); command++) {
        if (same(name, command->name))
            return dispatch(command, count - 1, arguments + 1, error);
        if (wants_help && count > 1 && same(arguments[1], command->name))
            return dispatch(command, 1, (char *[]){(char[]){"--help"}}, error);
    }
    if (wants_help)
        print_overview(our_stdout());
    else if (same(name, "--version"))
        fprintf(our_stdout(), "breakeven %s (%s)\n", BUILD_VERSION, BUILD_COMMIT);
    else
        return FAIL(error, EXIT_USAGE, "there is no command '%.80s'; `breakeven --help` lists them",
                    name);
    return true;
}

static ExitStatus run_and_tell(int count, char **arguments) {
    Error error = {EXIT_DONE, ""};
    bool done = act(count, arguments, &error);
    bool written = fflush(our_stdout()) == 0 && !ferror(our_stdout());
    if (done && (written || FAIL(&error, EXIT_FAILED, "cannot write the output")))
        return EXIT_DONE;
    if (!error.message[0]) /* the status of a watched program */
        return error.status;
    fputs("breakeven: ", stderr);
    text_print(stderr, error.message);
    fputc('\n', stderr);
    return error.status;
}

int main(int argc, char **argv) {
    ExitStatus status = run_and_tell(argc - 1, argv + 1);
    whereabouts_finish(status);
    return (int)status;
}
