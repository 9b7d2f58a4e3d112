#include "build_facts.h"
#include "cli/command.h"
#include "core/sandbox/current_callback.h"
#include "support/streams.h"

#include <stdlib.h>

#define COMMAND(name) extern const Command name##_command;
#include "commands.h"
#undef COMMAND

static const Command *const commands[] = {
#define COMMAND(name) &name##_command,
#include "commands.h"
    NULL};

static void print_overview(FILE *out) {
    fputs("breakeven: from what size does the GPU beat the CPU on this machine, transfers "
          "included?\n\n"
          "usage: breakeven COMMAND [OPTION...]\n\n",
          out);
    for (size_t i = 0; commands[i]; i++)
        fprintf(out, "  %-21s %s\n",
                short_string("%s %s", commands[i]->name, commands[i]->arguments).text,
                commands[i]->summary);
    fputs("\nexamples:\n", out);
    for (size_t i = 0; commands[i]; i++)
        if (commands[i]->examples_in_overview)
            fputs(commands[i]->examples, out);
    fputs("\n`breakeven COMMAND --help` lists a command's options.\n"
          "exit status: 0 done, 1 a wrong answer or a failure, 2 bad usage or input, 3 no usable "
          "GPU,\n"
          "             85 stopped early and resumable\n",
          out);
}

static void print_help(FILE *out, const Command *command) {
    fprintf(out, "usage: breakeven %s %s%s[OPTION...]\n\nTo %s.\n\n", command->name,
            command->arguments, *command->arguments ? " " : "", command->summary);
    flags_print_help(out, &command->flags);
    fprintf(out, "\nexamples:\n%s", command->examples);
}

static bool check_words(const Command *command, const Arguments *arguments, Error *error) {
    if (arguments->count < command->min_words)
        return FAIL(error, EXIT_USAGE, "%s needs a %s; see `breakeven %s --help`", command->name,
                    command->arguments, command->name);
    return arguments->count <= command->max_words ||
           FAIL(error, EXIT_USAGE, "%s does not expect '%.80s'; see `breakeven %s --help`",
                command->name, arguments->words[command->max_words], command->name);
}

static bool dispatch(const Command *command, int count, char **texts, Error *error) {
    Grammar grammar = {command->name, &command->flags, command->takes_program};
    Arguments arguments;
    void *options = calloc(1, command->options_bytes);
    if (!options)
        return FAIL_MEMORY(error);
    bool done = flags_read(grammar, count, texts, options, &arguments, error);
    if (done && arguments.wants_help)
        print_help(our_stdout(), command);
    else if (done)
        done = check_words(command, &arguments, error) && command->act(options, &arguments, error);
    free(options);
    return done;
}

static bool act(int count, char **arguments, Error *error) {
    if (count == 0) {
        print_overview(stderr);
        return FAIL(error, EXIT_USAGE, "no command was given");
    }
    const char *name = arguments[0];
    bool wants_help = same(name, "--help") || same(name, "-h") || same(name, "help");
    for (size_t i = 0; commands[i]; i++) {
        const Command *command = commands[i];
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

static ExitStatus run_and_print_error(int count, char **arguments) {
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
    ExitStatus status = run_and_print_error(argc - 1, argv + 1);
    current_callback_finish(status);
    return (int)status;
}
