#include "energy.h"

#include "core/machine/metadata.h"
#include "core/machine/sensors.h"
#include "core/sandbox/current_callback.h"
#include "support/clock.h"
#include "support/host.h"

#include <math.h>

static const double settling_s = 0.15, longest_tick_s = 0.3;

static double joules_of(BeSide side) {
    return side == BE_GPU ? sensors_read(SENSOR_JOULES) : host_energy_joules();
}

bool energy_is_readable(BeSide side) {
    return !isnan(joules_of(side));
}

typedef struct {
    double time_s, joules;
} Reading;

static const char *keep_busy(TimedCall timed, double seconds, size_t *calls) {
    current_callback_step(seconds);
    double end_s = clock_now_s() + seconds;
    do {
        RETURN_IF_FAILED(timed.call(timed.context));
        ++*calls;
    } while (clock_now_s() < end_s);
    return NULL;
}

/* The counter moves in steps, so a reading is taken just as it does. */
static const char *read_at_tick(TimedCall timed, BeSide side, size_t *calls, Reading *reading) {
    double before = joules_of(side), end_s = clock_now_s() + longest_tick_s;
    do {
        RETURN_IF_FAILED(keep_busy(timed, 0.01, calls));
        *reading = (Reading){clock_now_s(), joules_of(side)};
    } while (reading->joules == before && reading->time_s < end_s);
    return NULL;
}

static const char *draw_power(Runner *runner, double seconds, Energy *energy) {
    TimedCall timed = runner_timed_call(runner);
    Reading start = {0}, end = {0};
    size_t ignored = 0, calls = 0;
    RETURN_IF_FAILED(keep_busy(timed, settling_s, &ignored));
    RETURN_IF_FAILED(read_at_tick(timed, energy->key.side, &ignored, &start));
    RETURN_IF_FAILED(keep_busy(timed, seconds, &calls));
    RETURN_IF_FAILED(read_at_tick(timed, energy->key.side, &calls, &end));
    energy->call_s = (end.time_s - start.time_s) / (double)calls;
    energy->watts = (end.joules - start.joules) / (end.time_s - start.time_s);
    return NULL;
}

bool energy_measure(const Machine *machine, ProblemData *problem_data, Case what, double seconds,
                    Results *results, Error *error) {
    Energy energy = {.key = timing_for(&problem_data->instance, what).key};
    Runner runner;
    bool noted = true;
    if (runner_open(&runner, machine, problem_data, what, usual_chunking)) {
        runner_enter(&runner);
        const char *failure = draw_power(&runner, seconds, &energy);
        runner_leave(&runner);
        noted = energy.key.side == BE_CPU || metadata_add_under_load(results, error);
        if (runner_passes(&runner, failure, STATUS_FAILED))
            runner_verify(&runner, &(double){0});
    }
    runner_close(&runner);
    if (runner.status == STATUS_FAILED || runner.status == STATUS_WRONG)
        return FAIL(error, EXIT_FAILED, "measuring %s's energy: %s", energy.key.workload,
                    runner.cause);
    return noted && (!(energy.watts > 0) || results_add(results, TABLE_ENERGY, &energy, error));
}
