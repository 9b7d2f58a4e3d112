#include "preset.h"

#include "core/analysis/answer.h"

Preset preset_of(PresetKind kind, bool has_gpu) {
    Preset preset = {
        .survey = {.warm_s = 0.0007, .min_s = 0.0012, .max_s = 0.0025, .min_samples = 1},
        .later_trial = {.warm_s = 0.0005, .min_s = 0.0006, .max_s = 0.0015, .min_samples = 1},
        .rounds = {.cpu = 3, .gpu = 2, .expensive_cpu = 2, .expensive_gpu = 1},
        .cycles = 12,
        .extra_passes = 4,
        .refinements = 3,
        .cheap_s = 0.003,
        .secondary_share = 0.2,
        .slow_s = 0.1,
        .hopeless_s = 0.025,
        .longest_s = 0.19,
        .ceilings = {.max_bytes = 1 << 30, .each_s = 0.008},
        .energy_s = 1, /* less would catch a card before its power limit acts */
        .budget_s = has_gpu ? 57 : 52};
    if (kind == PRESET_QUICK) {
        preset.survey = (Sampling){0.0007, 0.001, 0.004, 1};
        preset.cycles = 3;
        preset.extra_passes = 1;
        preset.secondary_share = 0;
        preset.refinements = 1;
        preset.slow_s = 0.01;
        preset.longest_s = 0.03;
        preset.ceilings.max_bytes = 256 << 20;
        preset.energy_s = 0;
        preset.budget_s = 16;
    } else if (kind == PRESET_FULL) {
        preset.survey = preset.later_trial = (Sampling){0.005, 0.01, 0.05, 3};
        preset.rounds.cpu = 8;
        preset.rounds.gpu = 5;
        preset.rounds.expensive_cpu = preset.rounds.expensive_gpu = 3;
        preset.cycles = 20;
        preset.extra_passes = 3;
        preset.cheap_s = 0.05;
        preset.refinements = 6;
        preset.slow_s = preset.hopeless_s = 2;
        preset.longest_s = 4;
        preset.energy_s = 3;
        preset.budget_s = 1800;
    } else if (kind == PRESET_ONE_CASE) {
        preset.survey = (Sampling){0.002, 0.004, 0.015, 3};
        preset.later_trial = (Sampling){0.002, 0.003, 0.01, 1};
        preset.rounds.cpu = preset.rounds.gpu = 4;
        preset.cycles = 3;
        preset.extra_passes = preset.refinements = 0;
        preset.secondary_share = 0;
        preset.slow_s = preset.hopeless_s = 0.1;
        preset.first_port = true;
        preset.ceilings = (CeilingEffort){.max_bytes = 256 << 20, .each_s = 0.004};
        preset.energy_s = 0;
        preset.budget_s = 7.5;
    } else if (kind == PRESET_WHAT_IF) {
        preset.cycles = 3;
        preset.extra_passes = 1;
        preset.rounds.cpu = 2;
        preset.widest = WIDE_BRACKET;
        preset.cheap_s = 0.02;
        preset.secondary_share = 0;
        preset.refinements = 3;
        preset.slow_s = 0.002;
        preset.energy_s = 0;
        preset.only_headline = true;
    }
    return preset;
}

const SuiteChoice suite_choices[] = {
    {"classic", 1U << SUITE_CLASSIC, 1, 1},
    {"patterns", 1U << SUITE_PATTERNS, 4, 2.2},
    {"precision", 1U << SUITE_OF_PRECISIONS, 2, 1.3},
    {"all", 1U << SUITE_CLASSIC | 1U << SUITE_PATTERNS | 1U << SUITE_OF_PRECISIONS, 7, 4.1},
    {.name = NULL}};

const SuiteChoice *suite_choice_of(unsigned suites) {
    for (const SuiteChoice *choice = suite_choices; choice->name; choice++)
        if (choice->suites == suites)
            return choice;
    return suite_choices;
}
