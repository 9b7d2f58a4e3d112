#include "energy.h"

#include "machine/facts.h"
#include "machine/host.h"
#include "machine/monitor.h"
#include "machine/threads.h"
#include "support/clock.h"

#include <math.h>

static const double settling_s = 0.15, longest_tick_s = 0.3;

static double joules_of(BeSide side) {
    return side == BE_GPU ? monitor_read(SENSOR_JOULES) : host_energy_joules();
}

bool energy_is_readable(BeSide side) {
    return !isnan(joules_of(side));
}

typedef struct {
    double time_s, joules;
} Reading;

static const char *keep_busy(Subject subject, double seconds, size_t *calls) {
    const char *failure = NULL;
    double end_s = clock_now_s() + seconds;
    do {
        failure = subject.call(subject.context);
        ++*calls;
    } while (!failure && clock_now_s() < end_s);
    return failure;
}

/* The counter moves in steps, so a reading is taken just as it does. */
static const char *read_at_tick(Subject subject, BeSide side, size_t *calls, Reading *reading) {
    double before = joules_of(side), end_s = clock_now_s() + longest_tick_s;
    const char *failure = NULL;
    do {
        failure = keep_busy(subject, 0.01, calls);
        *reading = (Reading){clock_now_s(), joules_of(side)};
    } while (!failure && reading->joules == before && reading->time_s < end_s);
    return failure;
}

static const char *draw_power(Trial *trial, double seconds, Energy *energy) {
    Subject subject = trial_subject(trial);
    Reading start = {0}, end = {0};
    size_t ignored = 0, calls = 0;
    const char *failure = keep_busy(subject, settling_s, &ignored);
    failure = failure ? failure : read_at_tick(subject, energy->side, &ignored, &start);
    failure = failure ? failure : keep_busy(subject, seconds, &calls);
    failure = failure ? failure : read_at_tick(subject, energy->side, &calls, &end);
    energy->call_s = (end.time_s - start.time_s) / (double)calls;
    energy->watts = (end.joules - start.joules) / (end.time_s - start.time_s);
    return failure;
}

bool energy_measure(const Machine *machine, Instance *instance, Case what, double seconds,
                    Results *results, Error *error) {
    Energy energy = {.size = instance->problem.items, .side = what.variant->side};
    APPEND(energy.workload, "%s", instance->workload->name);
    APPEND(energy.params, "%s", instance->problem.params);
    APPEND(energy.variant, "%s", what.variant->name);
    Trial trial;
    double excess = 0;
    bool noted = true;
    Setback setback = trial_open(&trial, machine, instance, what, usual_chunking);
    if (!setback.cause) {
        threads_enter(trial_team(&trial));
        setback = setback_if(draw_power(&trial, seconds, &energy), STATUS_FAILED);
        threads_leave(trial_team(&trial));
        noted = energy.side == BE_CPU || facts_add_under_load(results, error);
    }
    setback = setback.cause ? setback : trial_verify(&trial, &excess);
    trial_close(&trial);
    if (setback.status == STATUS_FAILED || setback.status == STATUS_WRONG)
        return FAIL(error, EXIT_FAILED, "measuring %s's energy: %s", energy.workload,
                    setback.cause);
    return noted && (setback.cause || !(energy.watts > 0) ||
                     results_add(results, TABLE_ENERGY, &energy, error));
}
