#include "plan.h"

Pace pace_of(PaceKind kind, bool has_gpu) {
    Pace pace = {
        .survey = {.warm_s = 0.0007, .least_s = 0.0015, .most_s = 0.008, .fewest_samples = 3},
        .revisit = {.warm_s = 0.0007, .least_s = 0.001, .most_s = 0.004, .fewest_samples = 1},
        .rounds = 4,
        .close_rounds = 4,
        .refinements = 4,
        .slow_s = 0.1,
        .longest_s = 0.19,
        .ceiling_bytes = 1 << 30,
        .energy_s = 1,
        .budget_s = has_gpu ? 108 : 52};
    if (kind == PACE_QUICK) {
        pace.survey = pace.revisit;
        pace.rounds = 3;
        pace.close_rounds = 1;
        pace.refinements = 1;
        pace.slow_s = 0.01;
        pace.longest_s = 0.03;
        pace.ceiling_bytes = 256 << 20;
        pace.energy_s = 0;
        pace.budget_s = 16;
    } else if (kind == PACE_FULL) {
        pace.survey = pace.revisit = (Effort){0.005, 0.01, 0.05, 3};
        pace.rounds = 8;
        pace.refinements = 6;
        pace.slow_s = 2;
        pace.longest_s = 4;
        pace.energy_s = 3;
        pace.budget_s = 1800;
    } else if (kind == PACE_ONE_CASE) {
        pace.survey = (Effort){0.005, 0.01, 0.04, 3};
        pace.revisit = (Effort){0.005, 0.01, 0.03, 1};
        pace.rounds = 6;
        pace.close_rounds = pace.refinements = 0;
        pace.slow_s = 0.1;
        pace.first_port = true;
        pace.ceiling_bytes = 256 << 20;
        pace.energy_s = 0;
        pace.budget_s = 7.5;
    } else if (kind == PACE_WHAT_IF) {
        pace.close_rounds = 2;
        pace.refinements = 3;
        pace.slow_s = 0.002;
        pace.energy_s = 0;
        pace.only_ordinary = true;
    }
    return pace;
}
