/* One case, set up and ready to be called over and over: a variant, on an instance, in a mode. */
#ifndef MEASURE_TRIAL_H
#define MEASURE_TRIAL_H

#include "instance.h"
#include "machine/machine.h"
#include "schedule.h"
#include "support/sampler.h"

typedef struct {
    const BeVariant *variant;
    Mode mode;
    int threads; /* the CPU's, or those that stage copies; otherwise 0 */
} Case;

typedef struct {
    const Machine *machine;
    Instance *instance;
    Case what;
    Chunking chunking;
    BeCall call;
    bool opened;
    char *block; /* the memory that the variant works on */
    size_t set;  /* of the latest call */

    uint64_t inputs_hash; /* taken only for a plug-in's CPU variant */

    /* The GPU's. */
    Schedule schedule;
    char *managed;
    double allocate_s, keep_up_s, keep_down_s, marks_s[2];
    size_t marks;
} Trial;

/* Why a step of a trial did not succeed; STATUS_OK and NULL if it did. */
typedef struct {
    Status status;
    const char *cause;
} Setback;

static inline Setback setback_if(const char *cause, Status status) {
    return (Setback){cause ? status : STATUS_OK, cause};
}

/* Opens the variant and poisons whatever it must write. Close the trial whatever comes of it. */
Setback trial_open(Trial *trial, const Machine *machine, Instance *instance, Case what,
                   Chunking chunking);
void trial_close(Trial *trial);
Subject trial_subject(Trial *trial);
/* Moves on to the next set of inputs. */
void trial_rotate(Trial *trial);
/* Judges the latest call's outputs, and all guard bytes. */
Setback trial_verify(Trial *trial, double *error);
/* The OpenMP team that the calls use, for threads_enter. */
int trial_team(const Trial *trial);

#endif
