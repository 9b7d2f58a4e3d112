#include "advice.h"

#include "report/wording.h"

#include <math.h>

#define SAY(...) APPEND(out->text, __VA_ARGS__)

static const double least_share_to_mention = 0.05;

static void say_forecast(const Gains *gains, LongString *out) {
    const Port *port = gains->best.sites ? &gains->best : &gains->all;
    SAY(", and would take about %s with %s on the GPU, counting the time to start it: %s as fast.",
        format_seconds(port->seconds).text,
        gains->best.sites ? "the library calls that gain" : "its library calls",
        format_ratio(gains_speedup(gains)).text);
}

static void say_no_forecast(const Gains *gains, const Steps *plan, LongString *out) {
    ShortString name = gains->breakdown->packages->name;
    double seconds = gains->breakdown->packages->seconds;
    if (forecast_is_of_most(gains)) {
        say_forecast(gains, out);
        SAY(" A fuller port might do better.");
        return;
    }
    if (plan->count > 0 && plan->steps->package && plan->steps->part_s > seconds) {
        name = subject_of(gains, plan->steps);
        seconds = plan->steps->part_s;
    }
    SAY(", and the largest part that was seen, %s, is in %s. How long that would take on a GPU "
        "cannot be told from outside.",
        share_of(gains, seconds).text, name.text);
}

static const char *opening_of(const Gains *gains, const Steps *plan) {
    if (plan->verdict != VERDICT_CPU)
        return plan->verdict == VERDICT_GPU ? "The GPU wins." : "No verdict.";
    for (const Step *step = plan->steps; step < plan->steps + plan->count; step++)
        if (step->kind != STEP_REMEDY &&
            step_program_s(gains, step) >= gains->recording->program.wall_s)
            return "Stay on the CPU for a run this short.";
    return "Stay on the CPU.";
}

static void say_answer(const Gains *gains, const Steps *plan, LongString *out) {
    const WatchedProgram *program = &gains->recording->program;
    SAY("%s %.200s took %s", opening_of(gains, plan), program->command,
        format_seconds(program->wall_s).text);
    if (plan->verdict == VERDICT_FAILED) {
        SAY(", and %s.", program->ending);
    } else if (plan->verdict == VERDICT_UNSEEN) {
        SAY(", and %s of that could not be seen.",
            share_of(gains, gains->breakdown->unseen_s).text);
    } else if (plan->verdict == VERDICT_NO_FORECAST) {
        say_no_forecast(gains, plan, out);
    } else {
        say_forecast(gains, out);
    }
    if (plan->verdict == VERDICT_WHOSE_CALLS)
        SAY(" But those calls may be scikit-learn's, which you cannot move one by one.");
    if (plan->verdict == VERDICT_CPU && plan->count > 0 && plan->steps[0].kind == STEP_REMEDY)
        SAY(" The CPU alone can do it in %s.",
            format_seconds(step_program_s(gains, plan->steps)).text);
}

static bool has_known_package(const Breakdown *breakdown) {
    for (size_t i = 0; i < breakdown->package_count; i++)
        if (breakdown->packages[i].package->advice && breakdown->packages[i].package->name)
            return true;
    return false;
}

static void say_visibility_warning(const Gains *gains, LongString *out) {
    const Recording *recording = gains->recording;
    static const char *const warnings[] = {
        [VISIBILITY_PARTIAL] = "Some calls were not seen, as the program has more routines, "
                               "regions or libraries than watch has room for.",
        [VISIBILITY_NO_INTERPOSER] =
            "Nothing could be seen: watch's library failed its trial on this system. It needs "
            "glibc, on x86-64 or AArch64, and no colon in the path that breakeven is installed at.",
        [VISIBILITY_STATIC] = "Nothing could be seen: watch's library was never loaded, as in a "
                              "statically linked program. Link it dynamically.",
        [VISIBILITY_SETUID] = "Nothing could be seen: the program is setuid or setgid, and the "
                              "loader keeps watch's library out of those.",
        [VISIBILITY_NOT_CHILDREN] =
            "Much of the time went into a child process that could not be seen: one that is "
            "static, setuid or given a new environment. Watch that one itself.",
        [VISIBILITY_NO_ROOM] =
            "A process ran unseen: this glibc cannot load watch's library beside its sanitizer, or "
            "beside a library with much thread-local storage, such as jemalloc. Watch it without "
            "those, or under glibc 2.35 or later."};
    if (recording->program.visibility != VISIBILITY_FULL)
        SAY("%s", warnings[recording->program.visibility]);
    else if (recording_unexplained_s(recording) == recording->program.wall_s &&
             !recording->program.ending[0] && !has_known_package(gains->breakdown))
        SAY("No library call or OpenMP region was seen. A BLAS or an OpenMP runtime that is linked "
            "statically cannot be, nor can a child that is static, setuid or given a new "
            "environment.");
}

static void say_instead_of_steps(const Gains *gains, Verdict verdict, LongString *out) {
    const WatchedProgram *program = &gains->recording->program;
    if (verdict == VERDICT_FAILED)
        SAY("Watch a run that does its work and ends with status 0, as this one %s.",
            program->ending);
    else if (gains->best.is_limited_by_threads)
        SAY("Look at the threads or processes that compute beside the library calls: they take as "
            "long with the calls ported.");
    else if (verdict == VERDICT_CPU)
        SAY("Change nothing: no part of the program would gain much.");
    else if (verdict == VERDICT_WHOSE_CALLS)
        SAY("If the work is in scikit-learn's estimators, try `python -m %s` on the script.",
            sklearn_package->launcher);
    else if (verdict == VERDICT_NO_FORECAST)
        SAY("Find out who calls the functions that have the time, with `perf record -g`.");
    else if (program->visibility > VISIBILITY_PARTIAL)
        SAY("Make the program visible, as the warning says.");
    else if (!program->is_sampled)
        SAY("Watch it where sampling is allowed: `perf_event_paranoid` must be at most 2.");
    else
        SAY("Find out what it waits for, such as files, the network or a busy processor; `time` "
            "tells waiting from work in the operating system. A GPU shortens no wait.");
}

static void say_similar_work(const Gains *gains, Suggestion *similar) {
    const Breakdown *breakdown = gains->breakdown;
    size_t count = 0;
    for (size_t i = 0; i < breakdown->work_count && count < MAX_SIMILAR; i++) {
        const WorkTime *work = &breakdown->works[i];
        bool is_sklearns =
            breakdown->over_numpy == sklearn_package && work->package->route == ROUTE_CUPY;
        if (work->known && work->known->workload && !is_sklearns &&
            work->seconds >= least_share_to_mention * gains->recording->program.wall_s)
            similar[count++] = suggest_asking(gains, work);
    }
}

static void say_kept(const Gains *gains, LongString *out) {
    double wall_s = gains->recording->program.wall_s;
    if (gains->best.seconds < wall_s && 1.1 * gains->kept.seconds < gains->best.seconds)
        SAY("If every array that recurs stayed on the GPU, and the CPU never touched it, the "
            "program would take %s: %s as fast.",
            format_seconds(gains->kept.seconds).text,
            format_ratio(wall_s / gains->kept.seconds).text);
}

static void say_other_threads(const Gains *gains, LongString *out) {
    if (gains->best.is_limited_by_threads)
        SAY("A thread spends %s in its own code beside the calls, which limits the forecast.",
            format_seconds(gains->recording->program.beside_s).text);
}

static void say_serial_copies(const Gains *gains, LongString *out) {
    double serial_s = 0;
    for (size_t i = 0; i < gains->recording->count; i++)
        serial_s += fmax(0, gains->sites[i].serial_copies_s);
    if (serial_s > 0)
        SAY("With all data kept on the GPU, copying what the serial code between the regions "
            "touches would take %s.",
            format_seconds(serial_s).text);
    if (gains->recording->program.bytes == BYTES_TOUCHED_ONLY)
        SAY(" This recording does not tell writes from reads, so all bytes count both ways.");
}

static void say_gaps(const Gains *gains, LongString *out) {
    if (gains->uncovered_cpu_s >= least_share_to_mention * gains->recording->program.wall_s)
        SAY("The stored results lack the workloads or the sizes for %s of the time. Judge this "
            "recording on a machine with a GPU, or by results of `run --suite all`.",
            share_of(gains, gains->uncovered_cpu_s).text);
}

static void say_overlap(const Gains *gains, LongString *out) {
    double summed_s = 0, shared_s = 0;
    for (size_t i = 0; i < gains->recording->count; i++) {
        const Site *site = &gains->recording->sites[i];
        summed_s += site_is_users_call(site) ? site->summed_s : 0;
        shared_s += site_is_users_call(site) ? site->cpu_s : 0;
    }
    if (summed_s > 1.2 * shared_s)
        SAY("Calls overlapped: they took %s in all, and share out the wall time here. They would "
            "queue for one GPU.",
            format_seconds(summed_s).text);
}

static void say_basis(const Gains *gains, Audience audience, LongString *out) {
    const Results *stored = &gains->machine->results;
    bool is_measured = false;
    for (size_t i = 0; i < gains->recording->count; i++)
        is_measured |= gains->sites[i].is_measured;
    if (is_measured)
        SAY("A call with * was measured in its own sizes, through our benchmarks, on the %s. "
            "Other ",
            results_metadata(&gains->measured->results, "gpu"));
    SAY("GPU figures are estimates, from the results of ");
    if (audience == FOR_PAGE)
        SAY("the %s measured on %.10s.", results_metadata(stored, "gpu"),
            results_metadata(stored, "date"));
    else
        SAY("%s.", estimate_source(gains->machine).text);
    if (gains->by_cupy)
        SAY(" NumPy's calls have CuPy's further costs added.");
}

static bool has_gpu_figures(const Gains *gains, const Advice *advice) {
    bool has_any = gains->predicted_cpu_s > 0 || advice->similar->words.text[0];
    for (size_t i = 0; i < advice->plan.count; i++)
        has_any |= step_has_limit(&advice->plan.steps[i]);
    return has_any;
}

Advice advice_on(const Gains *gains, Audience audience) {
    Advice advice = {.plan = steps_for(gains)};
    say_answer(gains, &advice.plan, &advice.answer);
    say_visibility_warning(gains, &advice.warning);
    for (size_t i = 0; i < advice.plan.count; i++)
        advice.steps[i] = suggest_step(gains, &advice.plan.steps[i], audience);
    if (advice.plan.count == 0)
        say_instead_of_steps(gains, advice.plan.verdict, &advice.steps[0].words);
    if (advice.plan.verdict == VERDICT_FAILED)
        return advice;
    say_similar_work(gains, advice.similar);
    say_kept(gains, &advice.notes[0]);
    say_other_threads(gains, &advice.notes[1]);
    say_serial_copies(gains, &advice.notes[2]);
    say_gaps(gains, &advice.notes[3]);
    say_overlap(gains, &advice.notes[4]);
    if (has_gpu_figures(gains, &advice))
        say_basis(gains, audience, &advice.basis);
    return advice;
}
