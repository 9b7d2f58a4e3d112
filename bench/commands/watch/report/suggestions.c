#include "suggestions.h"

#include "report/wording.h"
#include "support/names.h"

#include <math.h>

#define SAY(...) APPEND(out->words.text, __VA_ARGS__)

/* A smaller gain may be lost to what a forecast leaves out; see docs/watch.md. */
static const double min_certain_speedup = 1.5;

ShortString share_of(const Gains *gains, double seconds) {
    return format_percent(seconds / gains->recording->program.wall_s);
}

LongString call_in_words(const Site *site) {
    const char *spelling = known_work_spelling(site);
    LongString words = {""};
    APPEND(words.text, "%s%s%s%s%s%s", spelling ? spelling : "", spelling ? " (" : "", site->name,
           site->shape[0] ? " " : "", site->shape, spelling ? ")" : "");
    return words;
}

static const char *if_safe_for_shell(const char *name, const char *otherwise) {
    return name_check("name", name, ".-+", &(Error){0}) ? name : otherwise;
}

static const char *script_of(const Gains *gains) {
    const char *command = gains->recording->program.command, *blank = strrchr(command, ' ');
    const char *name = blank ? blank + 1 : command;
    return strstr(name, ".py") ? if_safe_for_shell(name, "SCRIPT") : "SCRIPT";
}

static void say_outcome(const Gains *gains, const Step *step, Suggestion *out) {
    double seconds = step_program_s(gains, step);
    SAY("the program would take %s: %s as fast.", format_seconds(seconds).text,
        format_ratio(gains->recording->program.wall_s / seconds).text);
}

static void say_remedy(const Gains *gains, const Step *step, Suggestion *out) {
    const Site *site = step->site;
    const Remedy *remedy = &gains->sites[site - gains->recording->sites].remedy;
    const Results *measured = &gains->on_own_cpu->results;
    bool chose_badly = *results_metadata(measured, "blas_replaced_kernel");
    bool was_forced = *results_metadata(measured, KERNEL_WAS_FORCED);
    if (remedy->kind == REMEDY_ROUTINE)
        SAY("Call %c%s in place of %s, for its better algorithm", site->name[0], remedy->routine,
            site->name);
    else if (remedy->kind == REMEDY_LIBRARY)
        SAY("Use %s in place of %.100s", remedy->library, path_last_name(site->library));
    else
        SAY("Let OpenBLAS use its code for this processor");
    const char *link = remedy->kind == REMEDY_KERNEL ? ":" : ", and";
    if (same(remedy->library, "OpenBLAS") && chose_badly)
        SAY("%s set `OPENBLAS_CORETYPE=%.40s`", link, results_metadata(measured, "blas_kernel"));
    else if (same(remedy->library, "OpenBLAS") && was_forced)
        SAY("%s run `unset OPENBLAS_CORETYPE`", link);
    SAY(". That needs no GPU. As measured with %s on this CPU, it saves %s of the %s in the calls "
        "that it speeds up, so ",
        remedy->library, format_seconds(step->saved_s).text, format_seconds(step->part_s).text);
    say_outcome(gains, step, out);
}

static bool is_too_short(const Step *step) {
    return step->saved_s <= step->start_s;
}

static const char *start_up_of(const Step *step) {
    Route route = step->package ? step->package->package->route : ROUTE_NONE;
    if (route == ROUTE_OVER_NUMPY)
        return "importing it and starting the GPU";
    return route == ROUTE_CUPY || step->site->by_numpy ? "importing CuPy and starting the GPU"
                                                       : "starting the GPU";
}

static const char *means_for(const Site *site) {
    if (site->by_numpy)
        return "CuPy (`cupy.asarray` before a call, and `cupy.asnumpy` after it)";
    if (site_package(site)->route != ROUTE_OWN_CODE)
        return has_any_part(site->name, "gemm,syrk,trsm")
                   ? "NVBLAS, which takes over large matrix products when it is preloaded"
                   : "a GPU package such as R's torch, whose own loading is not counted here";
    return site->operation == OPERATION_FFT    ? "cuFFT"
           : site->operation == OPERATION_SORT ? "CUB, if the keys are plain numbers"
                                               : "cuBLAS and cuSOLVER";
}

static void say_moving(const Gains *gains, const Step *step, Suggestion *out) {
    double speedup = gains->recording->program.wall_s / step_program_s(gains, step);
    if (is_too_short(step))
        SAY("Move nothing for a run this short. From a run of about %s on, move",
            format_seconds(step_break_even_s(gains, step)).text);
    else
        SAY("Move");
    SAY(" %.150s%s to the GPU, with %s. %s saves %s of their %s%s, and %s takes %s, so ",
        call_in_words(step->site).text,
        gains->best.sites > 1 ? " and the other calls that gain" : "", means_for(step->site),
        is_too_short(step) ? "In this run that" : "That", format_seconds(step->saved_s).text,
        format_seconds(step->part_s).text,
        gains->best.dropped_s > 0.02 * step->part_s ? " (with NumPy's copying for them)" : "",
        start_up_of(step), format_seconds(step->start_s).text);
    say_outcome(gains, step, out);
    if (!is_too_short(step))
        SAY(" It gains from a run of about %s on.",
            format_seconds(step_break_even_s(gains, step)).text);
    if (speedup > 1 && speedup < min_certain_speedup)
        SAY(" So small a gain is uncertain.");
}

static void say_limit(const Gains *gains, const Step *step, Suggestion *out) {
    if (step->package)
        SAY(" A port could save up to %s, if the unseen time and that of system libraries went "
            "too.",
            format_seconds(step->saved_s).text);
    SAY(" As %s takes %s, ", start_up_of(step), format_seconds(step->start_s).text);
    if (is_too_short(step))
        SAY("a run this short cannot gain: it would have to last over %s.",
            format_seconds(step_break_even_s(gains, step)).text);
    else
        SAY("the program would run at most %s as fast, and no run under %s would gain.",
            format_ratio(gains->recording->program.wall_s / step_program_s(gains, step)).text,
            format_seconds(step_break_even_s(gains, step)).text);
}

static void say_try(const Gains *gains, const Site *site, Audience audience, Suggestion *out) {
    const char *sources = gains->recording->program.sources;
    if (strstr(path_last_name(site->library), ".so")) {
        SAY(" That is in a shared library, so paste the loop into the file that this makes, and "
            "`breakeven try` that:");
        SET_TEXT(out->command.text, "breakeven new loop.c");
    } else if (*sources) {
        SAY(" This measures it, with any arguments of the program after `--`:");
        SET_TEXT(out->command.text, "breakeven try");
        for (; *sources; sources += strspn(sources, " ")) {
            Path source = {""};
            APPEND(source.text, "%.*s", (int)strcspn(sources, " "), sources);
            APPEND(out->command.text, " %s",
                   audience == FOR_PAGE ? path_last_name(source.text) : source.text);
            sources += strcspn(sources, " ");
        }
    } else {
        SAY(" This measures it, with the command that builds it in place of `make`, and its "
            "arguments:");
        SET_TEXT(out->command.text, "breakeven try --build make -- ./%s",
                 if_safe_for_shell(path_last_name(site->library), "PROGRAM"));
    }
}

ShortString subject_of(const Gains *gains, const Step *step) {
    const Package *package = step->package->package;
    bool has_more = step->part_s > 1.01 * step->package->seconds;
    if (has_more && package == gains->breakdown->over_numpy)
        return short_string("%s and the NumPy that it calls", package->name);
    return has_more && package->route == ROUTE_CUPY ? short_string("NumPy and SciPy")
                                                    : step->package->name;
}

static void say_package(const Gains *gains, const Step *step, Audience audience, Suggestion *out) {
    const Package *package = step->package->package;
    ShortString share = share_of(gains, step->part_s);
    if (package->route == ROUTE_OWN_CODE) {
        SAY("Give your loops OpenMP, beginning with those in %s. Your code outside parallel "
            "regions has %s of the time.",
            function_in_short(step->site->name).text, share.text);
        say_limit(gains, step, out);
        say_try(gains, step->site, audience, out);
        return;
    }
    SAY("%s of the time is in %s. %s", share.text, subject_of(gains, step).text, package->advice);
    if (step_has_limit(step))
        say_limit(gains, step, out);
    if (package->launcher)
        SET_TEXT(out->command.text, "python -m %s %s", package->launcher, script_of(gains));
}

Suggestion suggest_step(const Gains *gains, const Step *step, Audience audience) {
    Suggestion suggestion = {0}, *out = &suggestion;
    ShortString share = share_of(gains, step->part_s);
    if (step_may_be_sklearns(gains, step))
        SAY("If the work is in scikit-learn's estimators, try `python -m %s %s`, which runs most "
            "of those on a GPU. If it is in your own lines, this holds. ",
            sklearn_package->launcher, script_of(gains));
    if (step->kind != STEP_REMEDY && strstr(step->site->shape, SHAPE_ALL_VECTORS))
        SAY("See whether the thin SVD will do (`full_matrices=False` in NumPy), which is far less "
            "work. ");
    switch (step->kind) {
    case STEP_REMEDY:
        say_remedy(gains, step, out);
        break;
    case STEP_MOVE_CALLS:
        say_moving(gains, step, out);
        break;
    case STEP_KEEP_ARRAYS:
        SAY("Do not move single calls, since the copies take what the GPU gains. %.150s pays only "
            "if its arrays can stay on the GPU.",
            call_in_words(step->site).text);
        say_limit(gains, step, out);
        break;
    case STEP_TIME_CALLS:
        SAY("Time %.150s on a GPU. It leads the calls that have no forecast here, and those have "
            "%s of the time.",
            call_in_words(step->site).text, share.text);
        say_limit(gains, step, out);
        break;
    case STEP_TRY_REGIONS:
        SAY("Try your parallel loops (OpenMP regions) on a GPU. They have %s of the time, led by "
            "the one at %s.",
            share.text, function_in_short(step->site->name).text);
        say_limit(gains, step, out);
        say_try(gains, step->site, audience, out);
        break;
    case STEP_PACKAGE:
        say_package(gains, step, audience, out);
        break;
    }
    return suggestion;
}

static ShortString range_of_gains(const Curve *curve, Mode mode) {
    double least = INFINITY, most = 0;
    FOR_EACH_POINT (point, curve) {
        least = fmin(least, point->speedup[mode].value);
        most = fmax(most, point->speedup[mode].value);
    }
    return short_string("%s to %s", format_ratio(least).text, format_ratio(most).text);
}

Suggestion suggest_asking(const Gains *gains, const WorkTime *work) {
    Suggestion suggestion = {0}, *out = &suggestion;
    const char *workload = work->known->workload;
    const Curve *curve = gains_curve_for(gains, work->known);
    const Site *sized = work->sized;
    SAY("The %s in %s have %s of the time, and are most like our benchmark `%s`.", work->label.text,
        work->package_name.text, share_of(gains, work->seconds).text, workload);
    if (curve)
        SAY(" Depending on its size, the GPU runs that %s as fast as the best CPU code if each "
            "call copies its data, and %s if the data stays there.",
            range_of_gains(curve, MODE_PAGEABLE).text, range_of_gains(curve, MODE_RESIDENT).text);
    if (sized && name_check("size", sized->problem, "", &(Error){0}) &&
        name_check("type", sized->dtype, "", &(Error){0})) {
        SAY(" This settles it for your size:");
        SET_TEXT(out->command.text, "breakeven ask %s --%s %s --dtype %s", workload,
                 strchr(sized->problem, 'x') ? "shape" : "size", sized->problem, sized->dtype);
    } else {
        SAY(" This settles it, with your own size:");
        SET_TEXT(out->command.text, "breakeven ask %s %s", workload, work->known->flags);
    }
    return suggestion;
}
