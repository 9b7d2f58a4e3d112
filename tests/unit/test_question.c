/* `ask` on a recorded machine that is played back. The argument is its results folder. */
#include "core/analysis/answer.h"
#include "core/plan/question.h"
#include "expect.h"
#include "fakes/fake_device.h"
#include "fakes/replay.h"
#include "setting_up.h"
#include "support/clock.h"
#include "support/macros.h"

enum { RUNS = 41 };
static const double longest_s = 3;

typedef struct {
    const char *workload, *settings;
    Winner winner;
} Asked;

static const Asked small_cases[] = {
    {"matmul", "dtype=f32 size=128", WINNER_CPU}, {"dot", "size=16384", WINNER_CPU},
    {"sort", "size=16384", WINNER_CPU},           {"tree", "size=64", WINNER_CPU},
    {"mlp-forward", "size=16", WINNER_CPU},       {"mlp-train", "size=256", WINNER_GPU},
};

static size_t brackets, holding;

static double ask(const Machine *machine, Asked asked, uint64_t seed) {
    Analysis analysis = {0};
    Question question;
    Answer answer;
    Job job = {.workload = registry_workload(&machine->registry, asked.workload),
               .registry = &machine->registry};
    Run run = {.machine = machine,
               .preset = preset_of(PRESET_ONE_CASE, true),
               .results = &analysis.results,
               .start_s = clock_now_s()};
    fake_reset(seed);
    fake.free_bytes = (size_t)80 << 30;
    fake.noise[BE_CPU] = (FakeNoise){0.045, 0.02, 5, 0.1, 0.02, 1.2, 1.9};
    fake.noise[BE_GPU] = (FakeNoise){0.025, 0.01, 5, 0.05, 0.02, 1.2, 2};
    settings_read(&job.settings, asked.settings);
    need(question_prepare(&job, NULL, &question, &error) && replay_begin(&run, &error) &&
         question_run(&run, &question, &error) && analysis_build(&analysis, &error) &&
         answer_find(&analysis, job.workload, NAN, &answer, &error));
    EXPECT_FOR(asked.workload, answer.winner == asked.winner);
    EXPECT_FOR(asked.workload, answer.situations[SITUATION_OCCASIONAL]);
    bool crosses = answer.curve->crossings[MODE_TUNED].outcome == OUTCOME_CROSSES;
    brackets += crosses;
    holding += crosses && replay_bracket_holds(answer.curve, MODE_TUNED);
    analysis_close(&analysis);
    return run_elapsed_s(&run);
}

int main(int count, char **arguments) {
    Machine machine;
    Analysis recording;
    fake_reset(0);
    open_machine(&machine, false);
    need(count == 2 && analysis_open(&recording, arguments[1], &error));
    replay_open(&recording, &machine);
    for (const Asked *asked = small_cases; asked < small_cases + COUNT_OF(small_cases); asked++) {
        double seconds[RUNS];
        for (size_t seed = 0; seed < RUNS; seed++)
            seconds[seed] = ask(&machine, *asked, seed);
        double median_s = median_interval(seconds, RUNS).value;
        printf("%s, %s: %.2f s, and at most %.2f s\n", asked->workload, asked->settings, median_s,
               seconds[RUNS - 1]);
        EXPECT_FOR(asked->workload, median_s <= longest_s);
    }
    printf("%zu of %zu brackets hold\n", holding, brackets);
    EXPECT(brackets / RUNS >= 4 && 100 * holding >= 95 * brackets);
    replay_close();
    analysis_close(&recording);
    machine_close(&machine);
    return conclude();
}
