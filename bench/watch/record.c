#include "record.h"

#include "gather.h"
#include "machine/host.h"

#include <math.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct {
    const char *folder;
    Watched program;
} Progress;

/* So that something is left if `watch` itself is killed. */
static void store_so_far(const Launch *launch) {
    const Progress *progress = launch->context;
    Recording recording = {.program = progress->program};
    Error ignored;
    recording.program.wall_s = launch_elapsed_s(launch);
    SET_TEXT(recording.program.ending, "was still running");
    if (gather_sites(launch, NULL, false, &recording, &ignored))
        recording_write(&recording, progress->folder, &ignored);
    recording_free(&recording);
}

static Watched describe_command(const char *const *command) {
    Watched program = {.format = RECORDING_FORMAT};
    time_t now = time(NULL);
    struct tm parts;
    for (const char *const *word = command; *word; word++)
        APPEND(program.command, "%s%s", word == command ? "" : " ", *word);
    strftime(program.date, sizeof program.date, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&now, &parts));
    SET_TEXT(program.cpu, "%s", host_cpu_model().text);
    return program;
}

static bool is_setuid(const char *name) {
    struct stat status;
    return stat(strchr(name, '/') ? name : path_of_command(name, false).text, &status) == 0 &&
           status.st_mode & (S_ISUID | S_ISGID);
}

static void note_ending(const Launch *launch, Watched *program) {
    const Board *board = launch->lookout.board;
    program->wall_s = launch->wall_s;
    program->is_sampled = launch->profile && launch->profile->ring_count > 0;
    if (WIFSIGNALED(launch->status))
        SET_TEXT(program->ending, "was ended by signal %d", WTERMSIG(launch->status));
    else if (launch->status != 0)
        SET_TEXT(program->ending, "ended with status %d", WEXITSTATUS(launch->status));
    if (program->sight == SIGHT_FULL && board->programs == 0)
        program->sight = is_setuid(launch->command[0]) ? SIGHT_SETUID : SIGHT_STATIC;
    if (program->sight == SIGHT_FULL && board->overflowed)
        program->sight = SIGHT_PARTIAL;
    if (!launch->profile)
        return;
    program->beside_s = profile_beside_s(launch->profile);
    double unwatched_s = (double)launch->profile->unwatched / SAMPLES_A_SECOND;
    if (program->sight == SIGHT_FULL && unwatched_s > fmax(0.05, program->wall_s / 10))
        program->sight = SIGHT_NOT_CHILDREN;
}

static bool has_regions(const Board *board, bool with_touches) {
    for (size_t i = 0; i < at_most(board->site_count, MOST_SITES); i++)
        if (site_is_region(&board->sites[i]) && (!with_touches || board->sites[i].own.touched > 0))
            return true;
    return false;
}

static double region_seconds(const Board *board) {
    double seconds = 0;
    for (size_t i = 0; i < at_most(board->site_count, MOST_SITES); i++)
        seconds +=
            site_is_region(&board->sites[i]) ? (double)board->sites[i].nanoseconds * 1e-9 : 0;
    return seconds;
}

/* Counting only slows the regions down, so much less time in them means other work. */
static bool did_the_same(const Launch *first, const Launch *again) {
    double first_s = region_seconds(first->lookout.board);
    return again->status == first->status &&
           (first_s < 0.1 || region_seconds(again->lookout.board) > first_s / 10);
}

/* It reads its input again, if that is a file. */
static void count_bytes(const Launch *first, Launch *again, off_t input_start, Watched *program) {
    fprintf(stderr, "breakeven: running it again, with no %soutput, to count each region's bytes\n",
            input_start < 0 ? "input (give it as a file, if it reads any) and no " : "");
    off_t input_end = lseek(STDIN_FILENO, 0, SEEK_CUR);
    lseek(STDIN_FILENO, input_start, SEEK_SET);
    bool ran = launch_run(again, true, &(Error){0});
    lseek(STDIN_FILENO, input_end, SEEK_SET);
    program->bytes = BYTES_UNAVAILABLE;
    if (ran && !did_the_same(first, again))
        program->bytes = BYTES_OF_OTHER_WORK;
    else if (ran && has_regions(again->lookout.board, true))
        program->bytes = again->lookout.board->sees_writes ? BYTES_COUNTED : BYTES_TOUCHED_ONLY;
}

bool record_program(const char *const *command, bool counts_bytes, const char *folder,
                    Recording *recording, int *status, Error *error) {
    Progress progress = {folder, describe_command(command)};
    progress.program.sight = launch_trial() ? SIGHT_FULL : SIGHT_NO_PROBE;
    progress.program.is_sampled = true;
    Launch launch = {command, .is_sampled = true, .now_and_then = store_so_far,
                     .context = &progress};
    Launch again = {command, .is_silenced = true, .lookout.file = -1};
    off_t input_start = lseek(STDIN_FILENO, 0, SEEK_CUR);
    *recording = (Recording){.program = progress.program};
    bool recorded = launch_run(&launch, false, error);
    *status = recorded ? launch.status : -1;
    if (recorded)
        note_ending(&launch, &recording->program);
    if (recorded && counts_bytes && !WIFSIGNALED(launch.status) &&
        has_regions(launch.lookout.board, false)) {
        store_so_far(&launch);
        count_bytes(&launch, &again, input_start, &recording->program);
    }
    bool has_bytes =
        recording->program.bytes == BYTES_COUNTED || recording->program.bytes == BYTES_TOUCHED_ONLY;
    recorded =
        recorded &&
        gather_sites(&launch, has_bytes ? again.lookout.board : NULL, true, recording, error) &&
        recording_write(recording, folder, error);
    launch_close(&again);
    launch_close(&launch);
    return recorded;
}
