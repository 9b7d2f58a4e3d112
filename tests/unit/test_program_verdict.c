/* A whole program's verdict and its words, from imagined findings. */
#include "expect.h"

#include "commands/try/program/measure/planning.h"
#include "commands/try/program/measure/samples.h"
#include "commands/try/program/report/first_step.h"
#include "commands/try/program/report/redaction.h"
#include "commands/try/program/runtime/rounding.h"

static Findings findings;
static ProgramLoop loop;
static RunRecord *const as_built = &findings.runs[0], *const best = &findings.runs[1],
                        *const on_gpu = &findings.runs[2];

/* It takes 20 s as built and 10 s at best, of which 9 s are 1,000 runs of one loop. Each of those
 * moves 1 GB, which takes the GPU 1 ms. So a port takes at least 0.5 + 1 + 1.01 s. */
static void imagine(void) {
    findings = (Findings){.name = {"heat"},
                          .ceilings = {{"G1"}, {""}, 0.5, 10e-6, 2e12, 1e12, 1e12},
                          .run_count = 3,
                          .as_built = as_built,
                          .best_cpu = best,
                          .profile = best,
                          .loops = &loop,
                          .loop_count = 1,
                          .host_cpu_s = 1};
    *as_built = (RunRecord){KIND_AS_BUILT, .threads = 8, .wall_s = 20};
    *best = (RunRecord){KIND_ON_CPU, FATE_RIGHT, .threads = 8, .wall_s = 10, .loops_s = 9};
    loop = (ProgramLoop){.facts = {"heat.c:12", "step", .runs = 1000},
                         .profiled_s = 9,
                         .cpu_s = 9,
                         .gpu_s = NAN,
                         .flops_f64 = 1e8,
                         .bytes = 1e9,
                         .resident_s = NAN};
}

static void port(double kernel_s, double moving_s, double host_s) {
    loop.is_on_gpu = true;
    loop.resident_s = kernel_s;
    loop.gpu_s = kernel_s + moving_s;
    *on_gpu = (RunRecord){KIND_ON_GPU,           FATE_RIGHT,
                          .loops_on_gpu = 1,     .start_s = 0.5,
                          .loops_s = loop.gpu_s, .wall_s = 0.5 + loop.gpu_s + host_s};
    findings.best_gpu = on_gpu;
}

static Judgement expect_answer(Verdict verdict, const char *words, const char *step) {
    ProgramAnswer answer = {&findings, judge_program(&findings)};
    LongString sentence = answer_sentence(&answer), first = first_step_sentence(&answer);
    EXPECT_FOR(sentence.text, answer.judgement.verdict == verdict);
    EXPECT_FOR(sentence.text, strstr(sentence.text, words) && !strchr(sentence.text, '?'));
    EXPECT_FOR(first.text, strstr(first.text, step) && !strchr(first.text, '?'));
    return answer.judgement;
}

static void test_the_gpu_must_beat_the_threads_that_a_program_leaves_idle(void) {
    imagine();
    port(2, 0.5, 1);
    findings.own_threads = 2; /* with 8, it might take 1 + 9 / 4 s */
    expect_answer(VERDICT_UNKNOWN, "only 2 of the CPU's 8 threads", "use all 8 threads");
    EXPECT(strstr(cpu_run_words(&findings, best).text, "2 threads"));
    findings.own_threads = 4;
    expect_answer(VERDICT_GPU, "2.50× as fast", "heat.c:12");
}

static void test_the_gpu_must_beat_the_best_cpu_time(void) {
    imagine();
    port(2, 0.5, 1);
    Judgement judgement = expect_answer(VERDICT_GPU, "2.50× as fast", "heat.c:12");
    EXPECT_NEAR(judgement.least_gpu_s, 2.51, 1e-9);
    EXPECT_NEAR(judgement.costs[COST_MOVING], 0.5, 1e-9);
    EXPECT_NEAR(loop_share(&findings, &loop), 0.9, 1e-9);
    port(12, 0, 1);
    EXPECT(judge_program(&findings).verdict != VERDICT_GPU);
}

static void test_our_port_is_not_held_against_the_gpu(void) {
    imagine();
    port(30, 0, 1);
    expect_answer(VERDICT_UNKNOWN, "as little as 2.51 s", "Port the loop at heat.c:12 by hand");
    port(8.5, 0, 1);
    expect_answer(VERDICT_UNKNOWN, "loses most in the kernels", "by hand");

    port(1.5, 4, 11);
    findings.functions[findings.function_count++] = (HostFunction){{"dump"}, {"io.c:7"}, 1, 11, 9};
    findings.host_paging_s = 10;
    Judgement judgement = expect_answer(VERDICT_UNKNOWN, "moving data (14.0 s)", "dump (io.c:7)");
    EXPECT_NEAR(judgement.costs[COST_HOST_CODE], 1, 1e-9);
}

static void test_the_cpu_wins_only_where_any_port_loses(void) {
    imagine();
    loop.bytes = 20e9;
    port(30, 0, 1);
    Judgement judgement = expect_answer(VERDICT_CPU, "at least 10.5 s", "Stay on the CPU");
    EXPECT(judgement.limit == COST_KERNELS);
    port(9, 0, 1);
    expect_answer(VERDICT_TIE, "It is a tie", "Stay on the CPU");

    port(30, 0, 1);
    loop.bytes = loop.flops_f64 = NAN;
    expect_answer(VERDICT_UNKNOWN, "as little as 1.51 s", "by hand");
    findings.ceilings.launch_s = NAN;
    expect_answer(VERDICT_UNKNOWN, "is not known", "by hand");

    imagine();
    port(1, 0, 1);
    on_gpu->wall_s += 19.5;
    findings.ceilings.start_s = on_gpu->start_s = 20;
    expect_answer(VERDICT_CPU, "starting the GPU", "longer");
}

static void test_the_bound_holds_where_the_users_build_is_the_fastest(void) {
    imagine();
    loop.bytes = 20e9;
    as_built->wall_s = 3;
    findings.best_cpu = as_built;
    EXPECT_NEAR(judge_program(&findings).least_gpu_s, 3.5, 1e-9);
}

static void test_a_gain_must_come_from_the_loops(void) {
    imagine();
    port(9, 0, -2);
    expect_answer(VERDICT_UNKNOWN, "noise", "quiet machine");
}

static void test_no_time_no_verdict(void) {
    for (Obstacle obstacle = OBSTACLE_BUILD_FAILS; obstacle <= OBSTACLE_TOO_SLOW; obstacle++) {
        imagine();
        loop.bytes = 20e9;
        findings.obstacle = obstacle;
        Judgement judgement = expect_answer(VERDICT_UNKNOWN, "The verdict is unknown", "");
        EXPECT(isnan(judgement.gpu_s) && isnan(judgement.speedup));
    }
    imagine();
    findings.obstacle = OBSTACLE_NO_LOOP_PORTED;
    loop.facts.outcome = LOOP_UNPORTABLE;
    expect_answer(VERDICT_UNKNOWN, "None of its loops", "keeps the loop at heat.c:12 on the CPU");
}

static void test_no_gpu(void) {
    imagine();
    SET_TEXT(findings.no_gpu.text, "there is none");
    findings.ceilings.date = short_string("2025-01-31");
    Judgement judgement =
        expect_answer(VERDICT_NO_GPU, "ESTIMATE, for the G1 recorded on 2025-01-31", "--save DIR");
    EXPECT_NEAR(judgement.least_gpu_s, 2.51, 1e-9);
    best->fate = FATE_DIFFERS;
    expect_answer(VERDICT_NO_GPU, "no GPU", "differs on the CPU too");
}

static void test_advice_names_a_function_of_the_program(void) {
    imagine();
    findings.obstacle = OBSTACLE_NO_LOOPS;
    findings.functions[0] = (HostFunction){{IN_LIBRARIES}, .cpu_s = 6};
    findings.functions[1] = (HostFunction){{"solve"}, .cpu_s = 4};
    findings.function_count = 2;
    expect_answer(VERDICT_UNKNOWN, "no OpenMP loop", "Look at solve, which takes 40%");
}

static void test_samples_stand_for_all_runs(void) {
    imagine();
    LoopSample *samples = loop.facts.samples;
    samples[0] = (LoopSample){1, .is_counted = true, .flops_f64 = 90, .bytes = 64};
    samples[1] = (LoopSample){0.001, .is_counted = true, .flops_f64 = 1, .bytes = 64};
    samples[2] = (LoopSample){0.090, .is_counted = true, .flops_f64 = 90, .bytes = 64};
    samples_extrapolate(&loop);
    EXPECT_NEAR(loop.flops_f64, (90 + 8000) / 1000.0,
                1e-9); /* one for each ms after the first run */
    EXPECT(loop.bytes == 64 && isnan(loop.resident_s));

    LoopOrders orders;
    EXPECT(plan_placement(&findings, PLACE_ALL, &orders).loops_on_gpu == 0 && orders.stays_on_cpu);
    samples[2].is_checked = true;
    samples[2].gpu_s = 0.02;
    samples_extrapolate(&loop);
    EXPECT_NEAR(plan_placement(&findings, PLACE_ALL, &orders).expected_s, 21, 1e-9);
    EXPECT(plan_placement(&findings, PLACE_WINNERS, &orders).loops_on_gpu == 0);
}

static void test_samples_keep_to_the_budget(void) {
    imagine();
    LoopOrders orders;
    for (int i = 0; i < sample_count(&loop.facts); i++)
        loop.facts.samples[i].cpu_s = 1.5;
    EXPECT(plan_samples(&findings, true, &orders) < 2.5 * as_built->wall_s);
    EXPECT(orders.samples == (1 | 1 << 9));
}

static void test_folders_and_arguments_are_left_out(void) {
    imagine();
    SET_TEXT(loop.facts.place, "/home/ann/my code/heat.c:12");
    SET_TEXT(loop.facts.reason, "calls f at /home/ann/my code/heat.c:14, and g at ../lib/g.c:3");
    SET_TEXT(findings.built_with.text, "gcc -I/opt/ann/include -DHALF=1/2");
    SET_TEXT(on_gpu->output.difference.text, "/tmp/ann/run7.out, line 100: key opensesame 1.1005");
    findings_redact(&findings, (const char *[]){"--key=opensesame", "/tmp/ann/run7.out", NULL});
    EXPECT_TEXT(loop.facts.place, "heat.c:12");
    EXPECT_TEXT(loop.facts.reason, "calls f at heat.c:14, and g at g.c:3");
    EXPECT_TEXT(findings.built_with.text, "gcc -Iinclude -DHALF=1/2");
    EXPECT_TEXT(on_gpu->output.difference.text, "..., line 100: key ... 1.1005");
    SET_TEXT(on_gpu->output.difference.text, "in %s/a b.out", path_of_link("/proc/self/cwd").text);
    findings_redact(&findings, (const char *[]){NULL});
    EXPECT_TEXT(on_gpu->output.difference.text, "in .../a b.out");
}

static void test_the_rule_for_rounding(void) {
    Leeway usual = {0};
    EXPECT(element_agrees(NUMBER_F32, 100, 100.0005, usual, 0));
    EXPECT(!element_agrees(NUMBER_F64, 100, 100.0005, usual, 0));
    EXPECT(element_agrees(NUMBER_F64, 100, 100.0005, (Leeway){.has_f32 = true}, 0));
    EXPECT(element_agrees(NUMBER_F64, 0, 3e-9, usual, 1e-9));
    EXPECT(!element_agrees(NUMBER_F64, 0, 5e-9, usual, 1e-9));
    EXPECT(element_agrees(NUMBER_F64, 0, 5e-9, (Leeway){.absolute = 1e-8}, 0));
    EXPECT(!element_agrees(NUMBER_WHOLE, 1e9, 1e9 + 1, (Leeway){.has_f32 = true}, 0));
    EXPECT(element_agrees(NUMBER_WHOLE, 1000, 1001, (Leeway){.tolerance = 0.01}, 0));
    EXPECT(!element_agrees(NUMBER_F32, INFINITY, 1e38, (Leeway){.tolerance = 0.5}, 0));
    EXPECT(!element_agrees(NUMBER_F32, 1, NAN, usual, 1));
    EXPECT(!tally_agrees((Tally){.elements = 1000000, .differing = 1}));
}

static void test_a_mistake_comes_first(void) {
    imagine();
    loop.facts.outcome = LOOP_RACES;
    SET_TEXT(loop.facts.reason, "has a race on `t`");
    EXPECT_TEXT(mistake_sentence(&findings).text,
                "The program's OpenMP has a mistake. The loop at heat.c:12 has a race on `t`. The "
                "loop stays on the CPU.");
}

int main(void) {
    test_the_rule_for_rounding();
    test_a_mistake_comes_first();
    test_the_gpu_must_beat_the_best_cpu_time();
    test_the_gpu_must_beat_the_threads_that_a_program_leaves_idle();
    test_our_port_is_not_held_against_the_gpu();
    test_the_cpu_wins_only_where_any_port_loses();
    test_the_bound_holds_where_the_users_build_is_the_fastest();
    test_a_gain_must_come_from_the_loops();
    test_no_time_no_verdict();
    test_no_gpu();
    test_advice_names_a_function_of_the_program();
    test_samples_stand_for_all_runs();
    test_samples_keep_to_the_budget();
    test_folders_and_arguments_are_left_out();
    return conclude();
}
