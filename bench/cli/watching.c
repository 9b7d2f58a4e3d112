/* The command that judges an unmodified program: watch. */
#include "commands.h"

#include "folder.h"
#include "measure/stand_in.h"
#include "plan/shapes.h"
#include "report/watch.h"
#include "session.h"
#include "support/streams.h"
#include "watch/launch.h"
#include "watch/record.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static const char measured_folder[] = "measured";

static bool gpu_is_wanted(const Options *options) {
    return options->recorded.count == 0 && !options->machine.cpu_only && machine_sees_gpu();
}

/* Into `folder`, if there is one. */
static bool measure(const Options *given, const Recording *recording, const char *folder,
                    Analysis *measured, Error *error) {
    Options options = *given;
    Session session;
    options.word_count = 0;
    options.machine.cpu_only = !gpu_is_wanted(given) && !given->machine.require_gpu;
    options.keeps_quiet = true;
    bool done = session_open(&session, &options, &measured->results, error) &&
                session_start(&session, &options, PRESET_ONE_CASE, folder, error) &&
                shapes_measure(&session.run, recording, error);
    if (done && !options.machine.cpu_only && !machine_has_gpu(&session.machine))
        fprintf(stderr, "breakeven: the GPU was not measured: %s.\n", session.machine.no_gpu);
    if (session.run.wrong_answers > 0)
        fprintf(stderr,
                "breakeven: %zu of our own cases gave a wrong answer, and have no time here.\n",
                session.run.wrong_answers);
    session_close(&session);
    return done && analysis_build(measured, error);
}

/* The latest run gives way to the recorded one of every suite, if it has no forecast for most of
 * the calls' time and that has. One machine judges all the calls. */
static bool find_gains(const Options *options, Gains *gains, Analysis *in_full, Error *error) {
    Gains other = *gains;
    if (!gains_find(gains, error))
        return false;
    if (options->recorded.count > 0 || gains->unknown_cpu_s <= gains->forecast_cpu_s ||
        !analysis_open(in_full, folder_recorded_in_full().text, &(Error){0}))
        return true;
    other.machine = in_full;
    bool found = gains_find(&other, error);
    if (found && other.forecast_cpu_s > other.unknown_cpu_s) {
        free(gains->sites);
        *gains = other;
    } else {
        free(other.sites);
    }
    return found;
}

/* What was measured on the program's own machine serves, unless --machine names another. */
static bool present(const Options *options, Gains gains, const char *folder, FILE *out,
                    Format format, Error *error) {
    if (!gains.measured && gains.at_home && analysis_has_gpu(gains.at_home) &&
        options->recorded.count == 0)
        gains.measured = gains.at_home;
    StandIn *stand_ins = stand_ins_for(gains.recording);
    if (!stand_ins)
        return FAIL_MEMORY(error);
    gains.stand_ins = stand_ins;
    Analysis in_full = {0};
    bool found = find_gains(options, &gains, &in_full, error);
    bool written = found && write_gains(&gains, folder, error);
    bool printed = found && print_gains(out, &gains, format, error);
    free(gains.sites);
    free(stand_ins);
    analysis_close(&in_full);
    if (written && printed)
        point_to_page(folder, "watch.html", &(Error){EXIT_DONE, ""});
    return written && printed;
}

static bool judge_stored(const Options *options, const Analysis *machine, Error *error) {
    const char *folder = options->words[0];
    Path stored = path_join(folder, measured_folder);
    Recording recording;
    Analysis at_home = {0}, here = {0};
    Gains gains = {.recording = &recording, .machine = machine};
    bool judged = recording_read(&recording, folder, error);
    if (judged && results_exist(stored.text) && analysis_open(&at_home, stored.text, &(Error){0}))
        gains.at_home = &at_home;
    if (judged && shapes_matter(&recording) && gpu_is_wanted(options) &&
        !analysis_has_gpu(&at_home)) {
        judged = measure(options, &recording, NULL, &here, error);
        gains.measured = &here;
    }
    judged = judged && present(options, gains, options->out ? options->out : folder, our_stdout(),
                               options->format, error);
    analysis_close(&here);
    analysis_close(&at_home);
    recording_free(&recording);
    return judged;
}

static void complain(const char *lead, const Error *error) {
    text_print_wrapped(stderr, lead, error->message);
}

/* The standard output is the program's. Data goes there only if it was asked for with no --out. */
static bool judge_fresh(const Options *options, const Analysis *machine, const Recording *recording,
                        const char *folder, bool measures, Error *error) {
    Analysis at_home = {0};
    Gains gains = {.recording = recording, .machine = machine};
    if (measures && shapes_matter(recording)) {
        if (measure(options, recording, path_join(folder, measured_folder).text, &at_home, error))
            gains.at_home = &at_home;
        else
            complain("breakeven: nothing was measured: ", error);
    }
    bool is_data = options->format != FORMAT_TABLE && !options->out;
    bool judged = present(options, gains, folder, is_data ? our_stdout() : stderr,
                          is_data ? options->format : FORMAT_TABLE, error);
    analysis_close(&at_home);
    return judged;
}

static void do_nothing(int signal) {
    (void)signal;
}

/* A reader that has gone must not end `watch`. The program inherits SIG_IGN, but not a handler. */
static void outlive_readers(void) {
    if (signal(SIGPIPE, do_nothing) == SIG_IGN)
        signal(SIGPIPE, SIG_IGN);
}

/* Once the program has run, the exit status is its own, whatever else goes wrong. */
static bool watch_program(const Options *options, const Analysis *machine, Error *error) {
    const char *command[MOST_WORDS + 1] = {NULL};
    memcpy((void *)command, (const void *)options->words, options->word_count * sizeof *command);
    Path folder = options->out ? path_join(options->out, "") : folder_make_up();
    if (recording_exists(folder.text) ||
        results_exist(path_join(folder.text, measured_folder).text))
        return FAIL(error, EXIT_USAGE, "%s already holds a recording; give --out a new folder",
                    folder.text);
    if (!folder_create(folder.text, error)) {
        APPEND(error->message, "; --out names another for the recording");
        return false;
    }
    outlive_readers();
    Recording recording;
    int status = 0;
    bool done = record_program(command, folder.text, &recording, &status, error) &&
                judge_fresh(options, machine, &recording, folder.text, !WIFSIGNALED(status), error);
    recording_free(&recording);
    if (status == -1) {
        rmdir(folder.text);
        return false;
    }
    if (!done)
        complain("breakeven: ", error);
    launch_repeat_signal(status);
    return status == 0 || FAIL(error, (ExitStatus)WEXITSTATUS(status), "%s", "");
}

bool command_watch(const Options *options, Error *error) {
    bool is_stored = options->words_before_dashes > 0;
    if (is_stored && options->word_count > 1)
        return FAIL(error, EXIT_USAGE,
                    "put -- before the program, and watch's own options before that: `breakeven "
                    "watch -- %.80s ...`",
                    options->words[0]);
    if (options->machine.require_gpu && !machine_sees_gpu())
        return FAIL(error, EXIT_NO_GPU, "a GPU is required, but none was found");
    Analysis machine;
    const CpuBuild *build = NULL;
    if (!machine_choose_build(options->machine.isa, &build, error) ||
        !folder_open_machine(options->recorded.values[0], folder_recorded_in_full(), &machine,
                             error))
        return false;
    bool done = (is_stored ? judge_stored : watch_program)(options, &machine, error);
    analysis_close(&machine);
    return done;
}
