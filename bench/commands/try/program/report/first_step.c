#include "first_step.h"

#include <math.h>

static void advise_openmp(const ProgramAnswer *answer, LongString *step) {
    const Findings *findings = answer->findings;
    const HostFunction *hottest = answer->judgement.hottest_function;
    bool is_fortran = hottest && names_fortran(hottest->line.text);
    if (hottest)
        APPEND(step->text, "Look at %s, which takes %s of the time on the CPU. ",
               function_words(hottest).text,
               format_percent(fmin(1, hottest->cpu_s / findings->profile->wall_s)).text);
    APPEND(step->text,
           "Put `%s` before each long loop whose iterations are independent, with "
           "`reduction(+: total)` where it sums, and try again.",
           is_fortran ? "!$omp parallel do" : "#pragma omp parallel for");
}

static void advise_loop_on_cpu(const Findings *findings, const ProgramLoop *loop,
                               LongString *step) {
    if (loop->facts.outcome == LOOP_FINE)
        APPEND(step->text, "Port the loop at %s by hand", loop->facts.place);
    else if (loop->facts.outcome == LOOP_UNPORTABLE)
        APPEND(step->text, "Remove what keeps the loop at %s on the CPU", loop->facts.place);
    else
        APPEND(step->text, "Look for a race or an index out of bounds in the loop at %s",
               loop->facts.place);
    APPEND(step->text, ". It takes %s of the time on the CPU.",
           format_percent(loop_share(findings, loop)).text);
}

static void advise_kernel(const Findings *findings, const ProgramLoop *loop, LongString *step) {
    double least_s = loop_least_gpu_s(findings, loop);
    APPEND(step->text, "Port the loop at %s by hand. Our kernel takes %s", loop->facts.place,
           format_seconds(loop->gpu_s - loop_moving_s(loop)).text);
    if (!isnan(least_s))
        APPEND(step->text, ", and a tuned one at least %s", format_seconds(least_s).text);
    APPEND(step->text, ".");
}

static void advise_moving(const HostFunction *function, LongString *step) {
    if (function)
        APPEND(step->text,
               "Keep %s away from the loops' arrays, or make its loops OpenMP loops too, so that "
               "the data can stay on the GPU.",
               function_words(function).text);
    else
        APPEND(step->text, "Fill the arrays in OpenMP loops, and use them for more steps between "
                           "the host's looks at them, so that the data can stay on the GPU.");
}

static void advise_on_limit(const ProgramAnswer *answer, LongString *step) {
    const Findings *findings = answer->findings;
    const Judgement *judgement = &answer->judgement;
    const ProgramLoop *kernel = judgement->slowest_kernel;
    Cost limit = judgement->limit;
    bool has_hot_function = judgement->hottest_function &&
                            judgement->hottest_function->cpu_s > 0.05 * findings->profile->wall_s;
    if (limit == COST_HOST_CODE && (has_hot_function || judgement->verdict != VERDICT_GPU))
        advise_openmp(answer, step);
    else if (limit == COST_MOVING)
        advise_moving(judgement->paging_function, step);
    else if (limit == COST_START && judgement->verdict != VERDICT_GPU)
        APPEND(step->text,
               "If your real runs are longer than this one, try one of those. A program "
               "has to save more than the GPU takes to start.");
    else if (!judgement->could_win && !isnan(judgement->least_gpu_s))
        APPEND(step->text, "Stay on the CPU, or try a larger input, which gives each run of a loop "
                           "more to do.");
    else if (limit == COST_LOOPS_ON_CPU && judgement->slowest_on_cpu)
        advise_loop_on_cpu(findings, judgement->slowest_on_cpu, step);
    else if (limit == COST_KERNELS && kernel)
        advise_kernel(findings, kernel, step);
    else
        APPEND(step->text,
               "Port the loops as they are, from the one at %s on, and keep their "
               "arrays on the GPU between them.",
               findings->loops[0].facts.place);
}

LongString first_step_sentence(const ProgramAnswer *answer) {
    const Findings *findings = answer->findings;
    const Judgement *judgement = &answer->judgement;
    const ProgramLoop *on_cpu = judgement->slowest_on_cpu;
    LongString step = {""};
    if (first_racing_loop(findings))
        APPEND(step.text,
               "Correct the loop at %s, and try again. Until then, the program's results cannot be "
               "trusted on the CPU either.",
               first_racing_loop(findings)->facts.place);
    else if (findings->obstacle == OBSTACLE_NO_LOOPS)
        advise_openmp(answer, &step);
    else if (judgement->more_threads_might_win)
        APPEND(step.text, "Let it use all %d threads, and try again.", findings->as_built->threads);
    else if (findings->obstacle == OBSTACLE_BUILD_FAILS)
        APPEND(step.text, "Build it with clang or flang yourself, and look for what it relies on "
                          "in your own compiler, such as a variable that is never set.");
    else if (findings->is_unrepeatable)
        APPEND(step.text, "Make its results repeatable, such as by a fixed seed for its random "
                          "numbers, and try again. Even your own build gave other results when "
                          "it ran again.");
    else if (differs_on_cpu_too(findings))
        APPEND(step.text,
               "LLVM's build differs on the CPU too, so look for what the program leaves to its "
               "compiler, such as a variable that is never set or a function that is not declared. "
               "If it is only rounding, try again with a `--tolerance` above %g.",
               findings->tolerance);
    else if (findings->obstacle == OBSTACLE_OUTPUT_DIFFERS)
        APPEND(step.text,
               "Look at the difference. If it is only rounding, try again with a "
               "`--tolerance` above %g.",
               findings->tolerance);
    else if (findings->lacks_libdevice && findings_have_gpu(findings) &&
             judgement->verdict == VERDICT_UNKNOWN)
        APPEND(step.text, "Try again where the CUDA toolkit is installed: a loop that calls a "
                          "function of math.h needs its libdevice.");
    else if (findings->obstacle == OBSTACLE_CHECK_FAILS || findings->obstacle == OBSTACLE_RUN_FAILS)
        APPEND(step.text,
               "Try again with a smaller input. `try.json` lists each run and its fate.");
    else if (judgement->is_gain_unexplained)
        APPEND(step.text, "Try again on a quiet machine, or with a longer run.");
    else if (findings_have_gpu(findings) && !findings->best_gpu && on_cpu &&
             (judgement->could_win || isnan(judgement->least_gpu_s)))
        advise_loop_on_cpu(findings, on_cpu, &step);
    else if (!findings_have_gpu(findings) &&
             (judgement->could_win || isnan(judgement->least_gpu_s)))
        APPEND(step.text, "Measure it where there is a GPU. If that node has no compiler, add "
                          "`--save DIR` here, and run `breakeven try DIR` there.");
    else
        advise_on_limit(answer, &step);
    return step;
}
