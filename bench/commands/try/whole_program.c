#include "whole_program.h"

#include "cli/folder.h"
#include "cli/present.h"
#include "program/measure/gpu_ceilings.h"
#include "program/measure/measure.h"
#include "program/report/data.h"
#include "program/report/page.h"
#include "program/report/redaction.h"
#include "program/report/terminal.h"
#include "saved_arguments.h"
#include "support/clock.h"
#include "support/names.h"
#include "support/streams.h"

#include <stdlib.h>

static const char page_name[] = "try.html", data_name[] = "try.json";

static bool is_folder(const char *path) {
    return path_exists(path_join(path, ".").text);
}

static bool names_folder(const Arguments *line) {
    return line->before_dashes > 0 && is_folder(line->words[0]);
}

static bool check_form(const ProgramRequest *request, Error *error) {
    const Arguments *line = request->line;
    const char *first = line->words[0];
    if (request->options.build)
        return (line->before_dashes == 0 && line->count > 0) ||
               FAIL(error, EXIT_USAGE,
                    "with --build, name no sources, and put the program that it makes after --: "
                    "`breakeven try --build make -- ./app input.txt`");
    if (line->before_dashes == 0)
        return FAIL(error, EXIT_USAGE,
                    "try needs the program's sources before --, or --build with the command that "
                    "makes it; see `breakeven try --help`");
    if (!names_folder(line))
        return true;
    if (!folder_holds_saved_program(first))
        return FAIL(error, EXIT_USAGE,
                    "%.200s is a folder, but none that --save wrote; name the sources in it, or "
                    "give --build",
                    first);
    if (line->before_dashes > 1)
        return FAIL(error, EXIT_USAGE, "put -- between %.200s and the program's arguments", first);
    return !request->options.save ||
           FAIL(error, EXIT_USAGE, "%.200s is saved already, and takes no --save", first);
}

/* The folder is made only after the runs, but what would stop that is better known now. */
static bool check_out(const char *out, Error *error) {
    if (path_exists(out) && !is_folder(out))
        return FAIL(error, EXIT_USAGE, "--out %.200s is not a folder", out);
    return (!path_exists(path_join(out, page_name).text) &&
            !path_exists(path_join(out, data_name).text)) ||
           FAIL(error, EXIT_USAGE, "%.200s already holds an answer; give --out a new folder", out);
}

static ProgramArguments arguments_given(const ProgramRequest *request) {
    const Arguments *line = request->line;
    ProgramArguments arguments = {.words = {request->options.build ? line->words[0] : NULL}};
    for (size_t i = request->options.build ? 1 : line->before_dashes; i < line->count; i++)
        arguments.words[++arguments.count] = line->words[i];
    return arguments;
}

static bool build(const ProgramRequest *request, BuiltProgram *built, Error *error) {
    const Arguments *line = request->line;
    const char *command = request->options.build;
    BuildRequest asked = {.sources = line->words,
                          .source_count = line->before_dashes,
                          .command = command,
                          .program = command ? line->words[0] : NULL,
                          .save = request->options.save,
                          .no_sandbox = request->no_sandbox};
    return program_build(&asked, built, error);
}

static bool save(const ProgramRequest *request, const ProgramArguments *arguments, Error *error) {
    const char *folder = request->options.save;
    BuiltProgram built;
    if (!build(request, &built, error) || !saved_arguments_write(folder, arguments, error))
        return false;
    fprintf(stderr, "The program is saved%s. To measure it: breakeven try %s",
            arguments->count ? ", with its arguments" : "", *folder == '-' ? "./" : "");
    name_print_for_shell(stderr, folder);
    fputc('\n', stderr);
    return true;
}

static bool open_saved(const char *folder, BuiltProgram *built, ProgramArguments *arguments,
                       Error *error) {
    if (!program_open_saved(folder, built, error))
        return false;
    if (arguments->count > 0)
        return true;
    bool read = saved_arguments_read(folder, arguments, error);
    if (read && arguments->count > 0)
        fputs("It gets the arguments that were saved with it.\n", stderr);
    return read;
}

static bool write_files(const char *folder, const ProgramAnswer *answer, Error *error) {
    Path data = path_join(folder, data_name);
    FILE *out = NULL;
    if (!check_out(folder, error) || !folder_create(folder, error) ||
        !file_create(data.text, &out, error))
        return false;
    program_print_json(out, answer);
    return file_close(out, data.text, error) &&
           program_write_page(path_join(folder, page_name).text, answer, error);
}

/* The files come first, so that a reader who closes the pipe early loses none. The answer is
 * printed even if they cannot be written. */
static bool present(const OutputOptions *output, const Findings *findings, Error *error) {
    ProgramAnswer answer = {findings, judge_program(findings)};
    Path folder = output->out ? path_from(output->out) : folder_default_name();
    bool written = write_files(folder.text, &answer, error), printed = true;
    fputc('\n', stderr);
    if (output->format == FORMAT_JSON)
        program_print_json(our_stdout(), &answer);
    else if (output->format == FORMAT_CSV)
        printed = program_print_csv(our_stdout(), &answer, error);
    else
        printed = program_print(our_stdout(), &answer, error);
    if (written)
        point_to_page(folder.text, page_name, &(Error){EXIT_DONE, ""});
    return written && printed;
}

static bool measure(const ProgramRequest *request, ProgramArguments *arguments, Findings *findings,
                    Error *error) {
    BuiltProgram built;
    double start_s = clock_now_s();
    if (!gpu_ceilings_find(request->machine, request->output->recorded, findings, error))
        return false;
    double spent_s = clock_now_s() - start_s;
    if (names_folder(request->line) ? !open_saved(request->line->words[0], &built, arguments, error)
                                    : !build(request, &built, error))
        return false;
    if (!arguments->words[0])
        arguments->words[0] = built.name.text;
    RunSettings settings = {&built, arguments->words, request->machine->device,
                            request->options.tolerance, request->no_sandbox};
    if (!program_measure(settings, request->machine->threads, clock_now_s() - spent_s, findings,
                         error))
        return false;
    findings_redact(findings, arguments->words + 1);
    return true;
}

bool try_program(const ProgramRequest *request, Error *error) {
    const char *out = request->output->out;
    if (!check_form(request, error) || (out && !check_out(out, error)))
        return false;
    ProgramArguments arguments = arguments_given(request);
    if (request->options.save)
        return save(request, &arguments, error);
    Findings *findings = calloc(1, sizeof *findings);
    if (!findings)
        return FAIL_MEMORY(error);
    bool done =
        measure(request, &arguments, findings, error) && present(request->output, findings, error);
    /* A signal ends `run` with a status that means "resumable", which this is not. */
    if (!done && error->status == EXIT_STOPPED)
        error->status = EXIT_FAILED;
    free(arguments.stored);
    free(findings->loops);
    free(findings);
    return done;
}
