/* One case, and its state while it is set up to be called over and over. */
#ifndef MEASURE_CASE_H
#define MEASURE_CASE_H

#include "core/results/results.h"
#include "problem_data.h"
#include "schedule.h"

#define CHANGED_AN_INPUT "it changed an input; such a buffer needs the roles BE_IN | BE_OUT"

typedef struct {
    const BeVariant *variant;
    Mode mode;
    int threads; /* the CPU's; or for a mode that uses threads, the host's; otherwise 0 */
} Case;

typedef struct {
    const Machine *machine;
    ProblemData *problem_data;
    Instance *instance; /* that of problem_data */
    Case what;
    Chunking chunking;
    BeCall call;
    bool opened;
    double plan_s; /* that a library's variant took to open; else NaN */
    char *block;   /* the memory that the variant works on */
    size_t set;    /* of the latest call */
    Status status; /* how the latest step that did not succeed ended, and why */
    const char *cause;

    uint64_t inputs_hash; /* taken only for a plug-in's CPU variant */

    /* The GPU's. */
    Schedule schedule;
    char *managed;
    double allocate_s, keep_up_s, keep_down_s, marks_s[2];
    size_t marks;
} Runner;

/* Returns true if `cause` is NULL. Otherwise stores it and the status in the runner, and returns
 * false. */
static inline bool runner_passes(Runner *runner, const char *cause, Status status) {
    if (cause) {
        runner->status = status;
        runner->cause = cause;
    }
    return !cause;
}

static inline size_t runner_next_set(const Runner *runner) {
    return runner->set + 1 == runner->instance->sets ? 0 : runner->set + 1;
}

/* Moves on to the next set of inputs. */
static inline void runner_rotate(Runner *runner) {
    if (runner->instance->sets == 1)
        return;
    runner->set = runner_next_set(runner);
    instance_buffers(runner->instance, runner->block, runner->set, runner->call.buffers);
}

/* What a runner does differently on each side. The calls' context is the runner. */
typedef struct {
    bool (*open)(Runner *runner);
    void (*close)(Runner *runner); /* optional */
    const char *(*call)(void *context);
    const char *(*prepare)(void *context); /* off the clock: puts the buffers back as they were */
    /* Optional: poisons the outputs in this side's own memory, if that is not the instance's. */
    const char *(*poison)(Runner *runner);
    /* Off the clock: brings the outputs where the host can read them, and looks at the guards. */
    bool (*collect)(Runner *runner, bool *guarded);
} Side;
extern const Side on_cpu, on_gpu;

#endif
