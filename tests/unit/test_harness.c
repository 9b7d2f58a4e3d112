/* The harness against the fake device: the modes, their times, and their failures. */
#include "core/measure/check.h"
#include "expect.h"
#include "fakes/fake_device.h"

#include "core/plan/leaders.h"
#include "core/plan/plan.h"
#include "io/dtype.h"
#include "setting_up.h"
#include "support/clock.h"
#include "support/macros.h"

static Machine machine;
static const double library_s = 0.25;
static const Sampling sampling = {0.001, 0.002, 0.01, 3};

static void report(const Timing *timing, const char *isa) {
    fprintf(stderr, "%s %s %s %s: %s\n", isa, timing->key.workload, key_params(&timing->key).text,
            modes[timing->key.mode].name, timing->note);
}

static void every_mode_is_right_for_every_workload(void) {
    for (size_t i = 0; workload_built_in(i); i++) {
        const Workload *workload = &machine.registry.workloads[i];
        Job job = {.workload = workload, .seed = 1, .registry = &machine.registry};
        CheckCounts tally = {.report = report};
        settings_set(&job.settings, "dtype", dtype_of(workload->base.usual_dtype)->name);
        fake_reset(i);
        need(check_workload(&machine, &job, false, &tally, &error));
        if (strstr(tally.left_out.text, "no library"))
            continue; /* test_patterns.py has these, where their libraries are installed */
        size_t sizes = 0;
        while (workload->base.awkward_sizes[sizes])
            sizes++;
        EXPECT_FOR(workload->base.name, tally.failed == 0 && sizes > 0 &&
                                            tally.passed >= sizes * (MODE_COUNT - 1) &&
                                            fake_calls > 5 * tally.passed);
    }
}

static Timing measure_toy(const char *settings, Mode mode) {
    ProblemData problem_data;
    open_problem_data(&problem_data, &machine, "toy", settings, NULL);
    Timing timing =
        measure_trial(&machine, &problem_data, case_of(&machine, &problem_data, "tuned", mode),
                      (Trial){sampling, true, INFINITY, INFINITY});
    problem_data_close(&problem_data);
    return timing;
}

static void each_mode_pays_for_what_it_does(void) {
    fake_reset(1);
    double compute_s = fake.launch_s + 1000 * fake.gpu_s_a_work;
    double pinned_s = fake.copy_s + 4000 / fake.pinned_bytes_a_second;
    double pageable_s = fake.copy_s + 4000 / fake.pageable_bytes_a_second;
    EXPECT_NEAR(measure_toy("size=1000", MODE_HOST).median_s, 1000 * fake.cpu_s_a_work, 1e-6);
    EXPECT_NEAR(measure_toy("size=1000", MODE_RESIDENT).median_s, compute_s, 1e-6);
    EXPECT_NEAR(measure_toy("size=1000", MODE_PINNED).median_s, compute_s + 2 * pinned_s, 1e-6);
    EXPECT_NEAR(measure_toy("size=1000", MODE_STAGED).median_s, compute_s + 2 * pinned_s, 1e-6);
    Timing timing = measure_toy("size=1000", MODE_PAGEABLE);
    EXPECT_NEAR(timing.median_s, compute_s + 2 * pageable_s, 1e-6);
    EXPECT_NEAR(timing.upload_s, pageable_s, 1e-6);
    EXPECT_NEAR(timing.compute_s, compute_s, 1e-6);
    EXPECT_NEAR(timing.download_s, pageable_s, 1e-6);

    /* Slices of 1, 2, 2, 2 and 1 MiB, bound by the link. Downloads follow each other without a gap
     * from the moment that the second slice is computed. */
    timing = measure_toy("size=2^21", MODE_OVERLAPPED);
    EXPECT(timing.slices == 5);
    EXPECT_NEAR(timing.median_s,
                6 * fake.copy_s + (3 + 7) * 0x1p20 / fake.pinned_bytes_a_second + fake.launch_s +
                    0x1p19 * fake.gpu_s_a_work,
                1e-6);
}

static void a_queue_waits_once(void) {
    fake_reset(1);
    fake.launch_s = 5e-6;
    fake.wait_s = 7e-6;
    double compute_s = fake.launch_s + 16 * fake.gpu_s_a_work;
    EXPECT_NEAR(measure_toy("size=16", MODE_RESIDENT).median_s, compute_s + fake.wait_s, 1e-6);
    Timing queued = measure_toy("size=16", MODE_QUEUED);
    EXPECT(queued.median_s > compute_s && queued.median_s < 1.02 * compute_s);
    EXPECT(!(queued.traits & TRAIT_HOST_NEEDS_RESULT));
}

/* What comes between the calls is off the clock, and what it does to them is on it. */
static void each_situation_pays_for_what_it_does(void) {
    fake_reset(1);
    fake.cold_gpu_s = 30e-6;
    fake.waking_s = 500e-6;
    double cpu_s = 1000 * fake.cpu_s_a_work;
    EXPECT_NEAR(measure_toy("size=1000 situation=cold", MODE_HOST).median_s, cpu_s, 1e-6);
    EXPECT_NEAR(measure_toy("size=1000 situation=occasional", MODE_HOST).median_s,
                cpu_s + fake.waking_s, 1e-6);
    FOR_EACH_MODE (mode, IN_HEADLINE) {
        double hot_s = measure_toy("size=1000", mode).median_s;
        EXPECT_NEAR(measure_toy("size=1000 situation=cold", mode).median_s, hot_s + fake.cold_gpu_s,
                    1e-6);
        double start_s = clock_now_s();
        Timing timing = measure_toy("size=1000 situation=occasional", mode);
        EXPECT_NEAR(timing.median_s, hot_s, 1e-6);
        EXPECT(clock_now_s() - start_s > 0.02 * (double)timing.samples.count);
    }
}

/* ---- total += in, for each item: a buffer that is both in and out, checked by the defaults ----
 */

static const char *describe_totals(const BeRequest *request, BeProblem *problem) {
    problem->work = (double)request->size;
    be_add_array(problem, BE_IN | BE_PER_ITEM | BE_MODEL, BE_I32, 1);
    be_add_array(problem, BE_IN | BE_OUT | BE_PER_ITEM, BE_I32, 1);
    return NULL;
}

static const char *add_to_totals(const BeCall *call) {
    for (size_t i = call->first; i < call->first + call->count; i++)
        ((int32_t *)call->buffers[1])[i] += ((const int32_t *)call->buffers[0])[i];
    return NULL;
}

static const char *launch_totals(const BeCall *call) {
    return fake_launch(add_to_totals, call);
}

/* Were it not restored before each call, the last call's answer would be wrong. */
static void an_in_out_buffer_is_restored_off_the_clock(void) {
    const BeWorkload workload = {.struct_bytes = sizeof workload,
                                 .name = "totals",
                                 .traits = BE_SLICEABLE,
                                 .dtypes = BE_I32,
                                 .describe = describe_totals};
    const BeVariant variants[] = {
        {sizeof(BeVariant), "totals", "tuned", BE_CPU, 0, 0, "", NULL, add_to_totals, NULL},
        {sizeof(BeVariant), "totals", "tuned", BE_GPU, 0, 0, "", NULL, launch_totals, NULL}};
    machine.registry.registrar.add_workload(&machine.registry.registrar, &workload);
    machine.registry.registrar.add_variants(&machine.registry.registrar, variants,
                                            COUNT_OF(variants));
    static const struct {
        const char *settings;
        double copies;
    } cases[] = {{"size=1000", 3}, {"size=1000 keep=model", 2}, {"size=1000 keep=all", 0}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        ProblemData problem_data;
        fake_reset(i);
        open_problem_data(&problem_data, &machine, "totals", cases[i].settings, NULL);
        FOR_EACH_MODE (mode, ON_GPU) {
            Timing timing = measure_trial(&machine, &problem_data,
                                          case_of(&machine, &problem_data, "tuned", mode),
                                          (Trial){sampling, true, INFINITY, INFINITY});
            double copies_s = cases[i].copies * (fake.copy_s + 4000 / fake.pinned_bytes_a_second);
            bool applies = mode != MODE_QUEUED && (mode != MODE_MANAGED || i == 0);
            EXPECT_FOR(timing.note, timing.status == (applies ? STATUS_OK : STATUS_NOT_APPLICABLE));
            if (mode == MODE_PINNED || mode == MODE_RESIDENT)
                EXPECT_NEAR(timing.median_s,
                            fake.launch_s + 1000 * fake.gpu_s_a_work +
                                (mode == MODE_PINNED ? copies_s : 0),
                            1e-6);
        }
        CheckCounts tally = {.report = report};
        Job job = {
            .workload = problem_data.instance.workload, .seed = 1, .registry = &machine.registry};
        settings_read(&job.settings, cases[i].settings);
        need(check_workload(&machine, &job, false, &tally, &error));
        EXPECT(tally.failed == 0 && tally.passed > 5);
        problem_data_close(&problem_data);
    }
}

/* With step `dropped` taken out of the schedule, is the answer wrong under some order of work? */
static bool shows_without(ProblemData *problem_data, Mode mode, size_t dropped, StepKind *kind) {
    for (uint64_t seed = 0; seed < 20; seed++) {
        Runner runner;
        double excess = 0;
        fake_reset(seed);
        runner_open(&runner, &machine, problem_data, case_of(&machine, problem_data, "tuned", mode),
                    (Chunking){1000, 300, 300});
        Schedule *schedule = &runner.schedule;
        *kind = dropped < schedule->count ? schedule->steps[dropped].kind : STEP_MARK;
        if (dropped < schedule->count)
            schedule->steps[dropped] = (Step){.kind = STEP_MARK};
        call_once(&runner);
        reference_verify(&problem_data->reference, &problem_data->instance,
                         runner.managed ? runner.managed : problem_data->instance.host, 0, &excess);
        runner_close(&runner);
        if (!(excess <= 1))
            return true;
    }
    return false;
}

/* So the schedules need every step that they have, and the fake would notice one missing. */
static void every_step_is_needed(void) {
    ProblemData problem_data;
    open_problem_data(&problem_data, &machine, "toy", "size=1000", NULL);
    FOR_EACH_MODE (mode, MOVES_DATA) {
        StepKind kind = STEP_COPY;
        size_t step = 0;
        for (; kind != STEP_MARK; step++) {
            bool shows = shows_without(&problem_data, mode, step, &kind);
            /* A staged download's own wait can cover for that of an upload slot. */
            bool may_be_covered =
                kind == STEP_READ ||
                (mode == MODE_STAGED && (kind == STEP_HOST_WAIT || kind == STEP_SIGNAL));
            EXPECT_FOR(short_string("%s, step %zu, kind %d", modes[mode].name, step, kind).text,
                       kind == STEP_MARK ? !shows : shows || may_be_covered);
        }
        EXPECT(step > 3);
    }
    problem_data_close(&problem_data);
}

static void a_wrong_answer_gets_no_timing(void) {
    fake_reset(1);
    fake.gpu_is_wrong = true;
    FOR_EACH_MODE (mode, ON_GPU) {
        Timing timing = measure_toy("size=100", mode);
        EXPECT(timing.status == STATUS_WRONG && isnan(timing.median_s) &&
               timing.samples.count == 0 && timing.error > 1);
    }
}

static size_t calls_since_open;

static const char *open_once_only(BeCall *call) {
    (void)call;
    calls_since_open = 0;
    return NULL;
}

/* Like a kernel that never resets its work queue's counter. */
static const char *double_once_only(const BeCall *call) {
    for (size_t i = 0; i < call->count && calls_since_open == 0; i++)
        ((int32_t *)call->buffers[1])[i] = 2 * ((const int32_t *)call->buffers[0])[i];
    calls_since_open++;
    return NULL;
}

static const char *launch_once_only(const BeCall *call) {
    return fake_launch(double_once_only, call);
}

static const char *describe_doubles(const BeRequest *request, BeProblem *problem) {
    problem->work = (double)request->size;
    be_add_array(problem, BE_IN | BE_PER_ITEM, BE_I32, 1);
    be_add_array(problem, BE_OUT | BE_PER_ITEM, BE_I32, 1);
    return NULL;
}

static double verify_doubles(const BeProblem *problem, void *const *buffers,
                             const void *reference) {
    (void)reference;
    double faults = 0;
    for (size_t i = 0; i < problem->items; i++)
        faults += ((const int32_t *)buffers[1])[i] != 2 * ((const int32_t *)buffers[0])[i];
    return 2 * faults;
}

static void ignore_report(const Timing *timing, const char *isa) {
    (void)timing, (void)isa;
}

static void the_first_answer_does_not_pass_for_later_calls(void) {
    const BeWorkload workload = {.struct_bytes = sizeof workload,
                                 .name = "doubles",
                                 .dtypes = BE_I32,
                                 .describe = describe_doubles,
                                 .verify = verify_doubles};
    const BeVariant variants[] = {{sizeof(BeVariant), "doubles", "tuned", BE_CPU, 0,
                                   VARIANT_FOREIGN, "", open_once_only, double_once_only, NULL},
                                  {sizeof(BeVariant), "doubles", "tuned", BE_GPU, 0,
                                   VARIANT_FOREIGN, "", open_once_only, launch_once_only, NULL}};
    machine.registry.registrar.add_workload(&machine.registry.registrar, &workload);
    machine.registry.registrar.add_variants(&machine.registry.registrar, variants,
                                            COUNT_OF(variants));
    ProblemData problem_data;
    fake_reset(1);
    open_problem_data(&problem_data, &machine, "doubles", "size=100", NULL);
    FOR_EACH_MODE (mode, ANY_MODE) {
        Timing timing =
            measure_trial(&machine, &problem_data, case_of(&machine, &problem_data, "tuned", mode),
                          (Trial){{0, 0, 0, 1}, true, INFINITY, INFINITY});
        EXPECT_FOR(modes[mode].name,
                   timing.status ==
                       (mode == MODE_OVERLAPPED ? STATUS_NOT_APPLICABLE : STATUS_WRONG));
    }
    CheckCounts tally = {.report = ignore_report};
    Job job = {.workload = problem_data.instance.workload, .seed = 1};
    settings_read(&job.settings, "size=100");
    need(check_workload(&machine, &job, false, &tally, &error));
    EXPECT(tally.passed == 0 && tally.failed >= MODE_COUNT - 1);
    problem_data_close(&problem_data);
}

/* Its first answer is right. */
static const char *double_and_clear(const BeCall *call) {
    int32_t *in = call->buffers[0], *out = call->buffers[1];
    for (size_t i = 0; i < call->count; i++) {
        out[i] = 2 * in[i];
        in[i] = 0;
    }
    return NULL;
}

static const char *launch_and_clear(const BeCall *call) {
    return fake_launch(double_and_clear, call);
}

static void a_kernel_may_not_change_its_input(void) {
    const BeVariant variant = {sizeof variant,  "doubles", "clears", BE_GPU,           0,
                               VARIANT_FOREIGN, "",        NULL,     launch_and_clear, NULL};
    machine.registry.registrar.add_variants(&machine.registry.registrar, &variant, 1);
    ProblemData problem_data;
    fake_reset(1);
    open_problem_data(&problem_data, &machine, "doubles", "size=100", NULL);
    Timing timing = measure_trial(&machine, &problem_data,
                                  case_of(&machine, &problem_data, "clears", MODE_RESIDENT),
                                  (Trial){{0, 0, 0, 1}, true, INFINITY, INFINITY});
    EXPECT_FOR(timing.note,
               timing.status == STATUS_WRONG && strstr(timing.note, "changed an input"));
    problem_data_close(&problem_data);
}

static void a_library_that_gave_up_accuracy_is_left_out_only_if_its_answer_fails(void) {
    fake_reset(1);
    fake.inexact = "it perturbed the input";
    EXPECT(measure_toy("size=100", MODE_RESIDENT).status == STATUS_OK);
    fake.gpu_is_wrong = true;
    Timing timing = measure_toy("size=100", MODE_RESIDENT);
    EXPECT(timing.status == STATUS_NOT_APPLICABLE && same(timing.note, fake.inexact) &&
           isnan(timing.median_s));
    fake.inexact = NULL;
    EXPECT(measure_toy("size=100", MODE_RESIDENT).status == STATUS_WRONG);
}

static void limits_are_reported(void) {
    fake_reset(1);
    fake.free_bytes = 10000;
    EXPECT(measure_toy("size=10000", MODE_PINNED).status == STATUS_NO_MEMORY);
    EXPECT(measure_toy("size=10000", MODE_MANAGED).status == STATUS_NO_MEMORY);
    EXPECT(fake_managed_allocations == 0);
    ProblemData problem_data;
    open_problem_data(&problem_data, &machine, "sort", "size=100", NULL);
    EXPECT(measure_trial(&machine, &problem_data,
                         case_of(&machine, &problem_data, "tuned", MODE_OVERLAPPED),
                         (Trial){sampling, true, INFINITY, INFINITY})
               .status == STATUS_NOT_APPLICABLE);
    problem_data_close(&problem_data);
}

static void a_fault_at_any_call_is_reported_and_leaks_nothing(void) {
    size_t held = fake_allocations;
    FOR_EACH_MODE (mode, ON_GPU) {
        fake_reset(1);
        measure_toy("size=5000", mode);
        for (size_t call = 1, calls = fake_calls; call <= calls; call++) {
            fake_reset(1);
            fake.failing_call = call;
            Timing timing = measure_toy("size=5000", mode);
            if (fake_calls >= call)
                EXPECT_FOR(short_string("%s, call %zu", modes[mode].name, call).text,
                           same(timing.note, "an injected fault") && isnan(timing.median_s) &&
                               fake_allocations == held);
        }
    }
}

static void a_sweep_stops_where_the_device_is_full(void) {
    fake_reset(1);
    fake.free_bytes = 40000;
    Results results = {0};
    Run run = {.machine = &machine,
               .preset = preset_of(PRESET_USUAL, true),
               .results = &results,
               .start_s = clock_now_s()};
    run.preset.ceilings.max_bytes = 0;
    Sweep sweep = {.job.workload = registry_workload(&machine.registry, "toy"),
                   .axis = "size",
                   .first = 16,
                   .last = 1 << 20,
                   .growth = 4};
    EXPECT(plan_run(&run, &sweep, 1, &error));
    size_t largest = 0;
    const Timing *timings = results.rows[TABLE_TIMINGS];
    for (size_t i = 0; i < results.counts[TABLE_TIMINGS]; i++)
        largest = timings[i].key.size > largest ? timings[i].key.size : largest;
    EXPECT(largest == 1024);
    results_free(&results);
}

static bool run_toy(Results *results) {
    Run run = {.machine = &machine,
               .preset = preset_of(PRESET_QUICK, true),
               .results = results,
               .start_s = clock_now_s()};
    run.preset.ceilings.max_bytes = 0;
    Sweep sweep = {.job.workload = registry_workload(&machine.registry, "toy"),
                   .axis = "size",
                   .first = 16,
                   .last = 64,
                   .growth = 4};
    return plan_run(&run, &sweep, 1, &error);
}

/* A refused allocation is recorded and the run goes on; any other fault ends it, with its cause. */
static void a_fault_in_a_run_keeps_the_rows_before_it(void) {
    Results results = {0};
    fake_reset(1);
    EXPECT(run_toy(&results));
    results_free(&results);
    size_t most_kept = 0, ended = 0;
    for (size_t call = 1, calls = fake_calls; call <= calls; call += 7) {
        fake_reset(1);
        fake.failing_call = call;
        if (!run_toy(&results)) {
            const Timing *timings = results.rows[TABLE_TIMINGS];
            size_t kept = results.counts[TABLE_TIMINGS];
            EXPECT(error.status == EXIT_FAILED && strstr(error.message, "toy at size") &&
                   strstr(error.message, "an injected fault"));
            EXPECT(kept >= most_kept && timings[kept - 1].status == STATUS_FAILED &&
                   timings->status == STATUS_OK);
            most_kept = kept;
            ended++;
        }
        results_free(&results);
    }
    EXPECT(ended > 50 && most_kept > 30);
}

static const char *use_library(BeCall *call) {
    return call->device->granted & USES(LIBRARY_CUBLAS) ? NULL : "it was not granted";
}

/* Whatever it is called. */
static void a_variant_pays_for_the_libraries_that_it_declares(void) {
    const Workload *toy = registry_workload(&machine.registry, "toy");
    const char *(*launch)(const BeCall *) =
        registry_variant(&machine.registry, toy, BE_U32, BE_GPU, "tuned")->run;
    const BeVariant variants[] = {
        {sizeof(BeVariant), "toy", "declares", BE_GPU, 0, USES(LIBRARY_CUBLAS), "", use_library,
         launch, NULL},
        {sizeof(BeVariant), "toy", "does-not", BE_GPU, 0, 0, "", use_library, launch, NULL}};
    machine.registry.registrar.add_variants(&machine.registry.registrar, variants,
                                            COUNT_OF(variants));
    fake_reset(1);
    Results results = {0};

    EXPECT(run_toy(&results));
    size_t charged = 0, refused = 0;
    const Timing *timings = results.rows[TABLE_TIMINGS];
    for (const Timing *timing = timings; timing < timings + results.counts[TABLE_TIMINGS];
         timing++) {
        EXPECT((timing->once_s > library_s) ==
               (same(timing->key.variant, "declares") && timing->status == STATUS_OK));
        charged += timing->once_s > library_s;
        refused += same(timing->note, "it was not granted");
    }
    EXPECT(charged > 0 && refused > 0);
    results_free(&results);
}

/* Eight threads lead, and four are the runner-up. Sixteen took this long in each of their rounds.
 */
static bool measures_all_threads_again(double all_threads_s, size_t rounds) {
    enum { LEADERS_ROUNDS = 16 };
    const double times_s[] = {all_threads_s, 20e-6, 24e-6};
    const size_t counts[] = {rounds, LEADERS_ROUNDS, 1};
    Timing timings[2 * LEADERS_ROUNDS], timing = measure_toy("size=64", MODE_HOST);
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(times_s); i++) {
        timing.key.threads = 16 >> i;
        timing.median_s = timing.low_s = timing.high_s = times_s[i];
        for (timing.round = 0; timing.round < counts[i]; timing.round++)
            timings[count++] = timing;
    }
    Run run = {.machine = &machine, .preset = preset_of(PRESET_USUAL, true)};
    Sweep sweep = {.job.workload = registry_workload(&machine.registry, "toy")};
    Curves curves;
    Leaders leaders = {0};
    need(curves_build(timings, count, &curves, &error));
    leaders_add(&leaders, &(SweepPoint){.run = &run, .sweep = &sweep}, curves.points, MODE_HOST);
    curves_free(&curves);
    bool found = false;
    for (size_t i = 0; i < leaders.count; i++)
        found |= leaders.cases[i].threads == 16;
    return found;
}

static void a_few_disturbed_rounds_do_not_rule_out_the_largest_team(void) {
    EXPECT(measures_all_threads_again(40e-6, 1) && measures_all_threads_again(40e-6, 5));
    EXPECT(!measures_all_threads_again(40e-6, 6) && !measures_all_threads_again(60e-6, 1));
    /* It is quicker, but has too few rounds to lead. */
    EXPECT(measures_all_threads_again(18e-6, 7));
}

int main(void) {
    fake_reset(1);
    fake.library_s = library_s;
    open_machine(&machine, false);
    every_mode_is_right_for_every_workload();
    each_mode_pays_for_what_it_does();
    a_queue_waits_once();
    each_situation_pays_for_what_it_does();
    an_in_out_buffer_is_restored_off_the_clock();
    every_step_is_needed();
    a_wrong_answer_gets_no_timing();
    the_first_answer_does_not_pass_for_later_calls();
    a_kernel_may_not_change_its_input();
    a_library_that_gave_up_accuracy_is_left_out_only_if_its_answer_fails();
    limits_are_reported();
    a_fault_at_any_call_is_reported_and_leaks_nothing();
    a_sweep_stops_where_the_device_is_full();
    a_fault_in_a_run_keeps_the_rows_before_it();
    a_variant_pays_for_the_libraries_that_it_declares();
    a_few_disturbed_rounds_do_not_rule_out_the_largest_team();
    machine_close(&machine);
    EXPECT(fake_allocations == 0);
    return conclude();
}
