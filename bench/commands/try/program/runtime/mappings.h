/* The ways of spreading a region's inner loops that are safe, and worth a race. */
#ifndef TRY_PROGRAM_RUNTIME_MAPPINGS_H
#define TRY_PROGRAM_RUNTIME_MAPPINGS_H

#include "traced_team.h"

enum { MAX_CANDIDATES = 15 };

typedef struct {
    LaunchLimits limits;
    int64_t threads; /* that it could use */
    size_t style;
    bool is_last_resort; /* only if no other is right */
    bool is_tuned;       /* its block size and registers have been raced already */
    double seconds;
} Candidate;

/* Adds what a sample has shown to what is known, and lists the parallel indices in the findings. */
void be_learn_inner_loops(const RegionCall *call, const TraceCounts *seen);
bool be_has_unseen_nest(const RegionCall *call);
/* Before the same code runs at another size. */
void be_forget_inner_loops(void);

/* There is always one. After a race, it is only the winner until a sample has much more work. */
size_t be_list_candidates(const RegionCall *call, const TraceCounts *counts, Candidate *candidates);
void be_choose_candidate(const RegionCall *call, const Candidate *candidate,
                         const TraceCounts *counts);

#endif
