/* What tells one case from another. Only this folder spells it as the `params` of a file. */
#ifndef RESULTS_KEY_H
#define RESULTS_KEY_H

#include "breakeven.h"
#include "mode.h"
#include "support/settings.h"

typedef enum { KEEP_NONE, KEEP_MODEL, KEEP_ALL } Keep;
extern const char *const keep_names[];

/* What the program around a call has just been doing. core/measure/situation.h has what each means.
 */
typedef enum { SITUATION_HOT, SITUATION_COLD, SITUATION_OCCASIONAL, SITUATION_COUNT } Situation;
extern const char *const situation_names[];

typedef struct {
    /* The problem. */
    char workload[64];
    BeDtype dtype;
    char options[BE_PARAMS_BYTES]; /* the workload's own, as it spells them: "name=value ..." */
    Keep keep;
    size_t calls; /* that share the one-off costs; 0 for warm calls */
    Situation situation;
    size_t size;

    /* How it is computed. */
    char variant[64];
    BeSide side;
    Mode mode;
    size_t threads;
} CaseKey;

typedef struct {
    char text[BE_PARAMS_BYTES + 96];
} Params;

/* "dtype=f32 n=3 k=4 keep=all". For a sweep's key, with the size too if that stays fixed. */
Params key_params(const CaseKey *key);
Params key_sweep_params(const CaseKey *sweep);
/* The other way. Whatever is not understood stays among the options, so nothing is lost. */
void key_read_params(CaseKey *key, const char *params);

/* One of the workload's own options, or "". */
ShortString key_option(const CaseKey *key, const char *name);
/* Where it lies along an axis: "size", "calls" or an option. 0 if that is no number here. */
size_t key_position(const CaseKey *key, const char *axis);
/* What stays the same along that axis. */
CaseKey key_of_sweep(const CaseKey *key, const char *axis);

/* Whether they are the same problem, but for its size. */
bool key_same_but_size(const CaseKey *a, const CaseKey *b);

/* As strcmp does. */
int key_compare_problems(const CaseKey *a, const CaseKey *b);
int key_compare_methods(const CaseKey *a, const CaseKey *b);

#endif
