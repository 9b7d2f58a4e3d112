#include "advice.h"

#include "commands/watch/analysis/cupy.h"
#include "report/wording.h"

#include <math.h>

#define SAY(...) APPEND(out->text, __VA_ARGS__)

/* A smaller gain for the whole program is not worth a port. */
static const double min_useful_speedup = 1.1;
/* A smaller gain may be lost to what a prediction leaves out; see docs/watch.md. */
static const double min_certain_speedup = 1.5;

static double seconds_in(const Recording *recording, SiteKind kind) {
    double seconds = 0;
    for (size_t i = 0; i < recording->count; i++)
        seconds += recording->sites[i].kind == kind ? recording->sites[i].cpu_s : 0;
    return seconds;
}

static const Site *longest(const Recording *recording, SiteKind kind) {
    for (size_t i = 0; i < recording->count; i++)
        if (recording->sites[i].kind == kind)
            return &recording->sites[i];
    return NULL;
}

static double own_cpu_time(const Gain *gain) {
    return gain->own_cpu_s;
}

static double gpu_time(const Gain *gain) {
    return gain->gpu_s;
}

static double kept_time(const Gain *gain) {
    return gain->kept_s;
}

/* The site that saves the most if it takes `new_time`, among those that start within `start_s`. */
static const Site *saves_most(const Gains *gains, double (*new_time)(const Gain *),
                              double start_s) {
    const Site *best = NULL;
    double most_s = 0;
    for (size_t i = 0; i < gains->recording->count; i++) {
        const Site *site = &gains->recording->sites[i];
        double saved_s = site->cpu_s - new_time(&gains->sites[i]);
        if (saved_s > most_s && gains->sites[i].start_s <= start_s) {
            most_s = saved_s;
            best = site;
        }
    }
    return best;
}

static const Gain *gain_of(const Gains *gains, const Site *site) {
    return &gains->sites[site - gains->recording->sites];
}

static ShortString share_of(const Gains *gains, double seconds) {
    return format_percent(seconds / gains->recording->program.wall_s);
}

static void say_opening(const Gains *gains, LongString *out) {
    const Recording *recording = gains->recording;
    const WatchedProgram *program = &recording->program;
    SAY("%.200s took %s%s%s: %s in library calls, %s in OpenMP regions, and %s unexplained.",
        program->command, format_seconds(program->wall_s).text, program->ending[0] ? ", and " : "",
        program->ending, share_of(gains, seconds_in(recording, SITE_LIBRARY)).text,
        share_of(gains, seconds_in(recording, SITE_REGION)).text,
        share_of(gains, recording_unexplained_s(recording)).text);
}

static void say_visibility_warning(const Recording *recording, LongString *out) {
    static const char *const warnings[] = {
        [VISIBILITY_PARTIAL] =
            "Some calls were not seen, as the program has more routines, regions or "
            "libraries than watch has room for.",
        [VISIBILITY_NO_INTERPOSER] =
            "Nothing could be seen: watch's library failed its trial on this system. It needs "
            "glibc, on x86-64 or AArch64, and no colon in the path that breakeven is installed at.",
        [VISIBILITY_STATIC] =
            "Nothing could be seen: watch's library was never loaded, as in a statically "
            "linked program. Link it dynamically.",
        [VISIBILITY_SETUID] =
            "Nothing could be seen: the program is setuid or setgid, and the loader "
            "keeps watch's library out of those.",
        [VISIBILITY_NOT_CHILDREN] =
            "Much of the time went into a child process that could not be seen: one that is "
            "static, setuid or given a new environment. Watch that one itself.",
        [VISIBILITY_NO_ROOM] =
            "A process ran unseen: this glibc cannot load watch's library beside its sanitizer, or "
            "beside a library with much thread-local storage, such as jemalloc. Watch it without "
            "those, or under glibc 2.35 or later."};
    if (recording->program.visibility != VISIBILITY_FULL)
        SAY("%s", warnings[recording->program.visibility]);
    else if (!longest(recording, SITE_LIBRARY) && !longest(recording, SITE_REGION))
        SAY("No library call or OpenMP region was seen. A BLAS or an OpenMP runtime that is linked "
            "statically cannot be, nor can a child that is static, setuid or given a new "
            "environment.");
}

static void say_better_library(const Gains *gains, LongString *out) {
    const Site *site = saves_most(gains, own_cpu_time, INFINITY);
    const Gain *gain = gain_of(gains, site);
    double wall_s = gains->recording->program.wall_s;
    SAY("Use a faster CPU library, which needs no GPU. %s in %.100s took %s, and the best CPU code "
        "here (%s) takes %s for that work%s. The program would run %s as fast.",
        site->name, path_last_name(site->library), format_seconds(site->cpu_s).text,
        format_case(gain->own).text, format_seconds(gain->own_cpu_s).text,
        site->operation == OPERATION_SORT ? ", if the keys are plain numbers" : "",
        format_ratio(wall_s / gains->own_cpu.seconds).text);
    if (site->operation != OPERATION_SORT)
        SAY(strstr(site->library, "openblas")
                ? " That is OpenBLAS already, so see that it has all its threads, or try MKL."
                : " Try OpenBLAS or MKL, with all their threads.");
    if (gains->best.sites && gains->own_cpu.seconds < min_useful_speedup * gains->best.seconds)
        SAY(" A GPU would add nothing to that.");
}

static void say_region(const Gains *gains, const Site *site, LongString *out) {
    SAY(names_fortran(site->name)
            ? "Write the loop at %s in C and `breakeven try` it: it has %s of the time"
            : "Paste the loop at %s into a file and `breakeven try` it: it has %s of the time",
        site->name, share_of(gains, site->cpu_s).text);
    if (gain_of(gains, site)->winner == WINNER_CPU)
        SAY(". It cannot win by itself, with a launch and its copies on every call, so give `try` "
            "its neighbours too");
    SAY(".");
}

/* Of the library calls with no prediction, in all their shapes: their time, and the longest. */
static double seconds_unpredicted(const Gains *gains, const Site **longest_one) {
    double seconds = 0;
    for (size_t i = gains->recording->count; i-- > 0;) {
        const Site *site = &gains->recording->sites[i];
        if (site->kind == SITE_LIBRARY && isnan(gains->sites[i].gpu_s) && !cupy_drops_call(site)) {
            seconds += site->cpu_s;
            *longest_one = site;
        }
    }
    return seconds;
}

static void say_first(const Gains *gains, LongString *out) {
    const Recording *recording = gains->recording;
    const Site *region = longest(recording, SITE_REGION), *other = longest(recording, SITE_OTHER),
               *call = longest(recording, SITE_LIBRARY), *unpredicted = NULL;
    double unpredicted_s = seconds_unpredicted(gains, &unpredicted);
    double wall_s = recording->program.wall_s, unexplained_s = recording_unexplained_s(recording);
    double region_limit = gains_limit(gains, seconds_in(recording, SITE_REGION));
    if (wall_s / gains->own_cpu.seconds > min_useful_speedup) {
        say_better_library(gains, out);
    } else if (wall_s / gains->best.seconds > min_useful_speedup) {
        const Site *site = saves_most(gains, gpu_time, gains->best.start_s);
        SAY("Move %s %s to the GPU: its %s would become %s.", site->name, site->shape,
            format_seconds(site->cpu_s).text, format_seconds(gain_of(gains, site)->gpu_s).text);
    } else if (wall_s / gains->kept.seconds > fmax(min_useful_speedup, region_limit)) {
        const Site *site = saves_most(gains, kept_time, gains->kept.start_s);
        SAY("Do not move single calls, since the copies take what the GPU gains. %s %s pays only "
            "if its arrays can stay on the GPU.",
            site->name, site->shape);
    } else if (region_limit > min_useful_speedup) {
        say_region(gains, region, out);
    } else if (unpredicted && gains_limit(gains, unpredicted_s) > min_useful_speedup) {
        SAY("Time %s on a GPU. It leads the calls that have no forecast here, and those have %s of "
            "the time.",
            unpredicted->name, share_of(gains, unpredicted_s).text);
        if (strstr(unpredicted->shape, SHAPE_ALL_VECTORS))
            SAY(" But first see whether the thin SVD will do (full_matrices=False in NumPy), which "
                "is far less work.");
    } else if (gains->best.is_limited_by_threads || gains->own_cpu.is_limited_by_threads) {
        SAY("Look at the threads or processes that compute beside the library calls: they take as "
            "long with the calls ported.");
    } else if (unexplained_s > wall_s / 2 && other && other->cpu_s > unexplained_s / 5) {
        SAY("Look at %s, the largest part of the unexplained time. If it is a loop, `breakeven "
            "try` measures it on a GPU.",
            other->name);
    } else if (recording->program.ending[0]) {
        SAY("See that the program did its work, as it %s. Nothing that it did until then would "
            "gain much.",
            recording->program.ending);
    } else if (wall_s / (gains->best.seconds - gains->best.start_s) > min_useful_speedup) {
        SAY("Stay on the CPU for a run this short: moving its calls saves %s, and start-up takes "
            "%s. A longer run of the same calls would gain.",
            format_seconds(wall_s - gains->best.seconds + gains->best.start_s).text,
            format_seconds(gains->best.start_s).text);
    } else if ((call || region) && recording->program.visibility != VISIBILITY_NOT_CHILDREN) {
        SAY("Stay on the CPU: nothing that was seen would gain much.");
    }
}

static void say_whole(const Gains *gains, LongString *out) {
    const Port *port = gains->best.sites ? &gains->best : &gains->all;
    const char *opening = "With the library calls that gain on the GPU";
    const Site *unpredicted = NULL;
    double wall_s = gains->recording->program.wall_s,
           unpredicted_s = seconds_unpredicted(gains, &unpredicted);
    if (gains->predicted_cpu_s < wall_s / 100)
        return;
    if (port == &gains->all)
        opening = "No library call that has a forecast gains on the GPU. With those moved there";
    else if (gains_speedup(gains) < 1)
        opening = "Some calls are quicker on the GPU, but they save less in all than its start-up "
                  "takes. With those moved there";
    SAY("%s, it would take %s: %s as fast. That has %s on every call, and %s of "
        "start-up, once.",
        opening, format_seconds(port->seconds).text, format_ratio(gains_speedup(gains)).text,
        gains->by_cupy ? "CuPy's copies" : "plain copies", format_seconds(port->start_s).text);
    if (port->dropped_s > wall_s / 100)
        SAY(" It also saves %s of NumPy's copying for LAPACK.",
            format_seconds(port->dropped_s).text);
    if (unpredicted_s > wall_s / 10)
        SAY(" Calls that have no forecast stay as they are, with %s of the time.",
            share_of(gains, unpredicted_s).text);
    if (gains_speedup(gains) > 1 && gains_speedup(gains) < min_certain_speedup)
        SAY(" So small a gain is uncertain: a real port has costs that a forecast leaves out.");
    if (port->is_limited_by_threads)
        SAY(" It can be no quicker, as a thread spends %s in its own code beside the calls.",
            format_seconds(gains->recording->program.beside_s).text);
}

static void say_kept(const Gains *gains, LongString *out) {
    if (gains->kept.sites && gains->kept.seconds < gains->recording->program.wall_s)
        SAY("If every array that recurs stayed on the GPU, and the host never touched it, the "
            "program would take %s: %s as fast.",
            format_seconds(gains->kept.seconds).text,
            format_ratio(gains->recording->program.wall_s / gains->kept.seconds).text);
}

static void say_regions(const Gains *gains, LongString *out) {
    const Recording *recording = gains->recording;
    double serial_s = 0;
    if (!longest(recording, SITE_REGION))
        return;
    for (size_t i = 0; i < recording->count; i++)
        serial_s += fmax(0, gains->sites[i].serial_copies_s);
    SAY("Their time on a GPU cannot be known from outside, so no gain is counted for them; "
        "`breakeven try` measures it. If they took no time at all, the program would run %s as "
        "fast.",
        format_ratio(gains_limit(gains, seconds_in(recording, SITE_REGION))).text);
    if (serial_s > 0)
        SAY(" With all data kept on the GPU, copying what the serial code between them touches "
            "would take %s.",
            format_seconds(serial_s).text);
    if (recording->program.bytes == BYTES_TOUCHED_ONLY)
        SAY(" This recording does not tell writes from reads, so all bytes count both ways.");
}

static void say_gaps(const Gains *gains, LongString *out) {
    const Recording *recording = gains->recording;
    double summed_s = 0, unknown_s = 0;
    for (size_t i = recording->count; i-- > 0;) {
        const Site *site = &recording->sites[i];
        summed_s += site->kind == SITE_LIBRARY ? site->summed_s : 0;
        unknown_s += gains->sites[i].missing_workload ? site->cpu_s : 0;
        if (gains->sites[i].missing_workload && unknown_s > recording->program.wall_s / 100 &&
            !strstr(out->text, site->name))
            SAY("%s%s", out->text[0] ? ", " : "There is no forecast for ", site->name);
    }
    if (out->text[0])
        SAY(". Judge this recording on a machine with a GPU, or by results of `run --suite all`. ");
    if (summed_s > 1.2 * seconds_in(recording, SITE_LIBRARY))
        SAY("Calls overlapped: they took %s in all, and share out the wall time here. They would "
            "queue for one GPU. ",
            format_seconds(summed_s).text);
    if (!recording->program.is_sampled)
        SAY("This system does not allow sampling, so the unexplained time is not broken down.");
}

static void say_basis(const Gains *gains, LongString *out) {
    bool is_measured = false, is_estimated = false;
    for (size_t i = 0; i < gains->recording->count; i++) {
        const Gain *gain = &gains->sites[i];
        is_measured |= gain->is_measured;
        is_estimated |= !gain->is_measured && !isnan(fmax(gain->gpu_s, gain->to_beat_s));
    }
    if (is_measured)
        SAY("Measured means the same shape, through our own workloads, on the %s. ",
            results_metadata(&gains->measured->results, "gpu"));
    if (is_estimated)
        SAY("Estimates%s are read off the curves of %s.",
            longest(gains->recording, SITE_REGION) ? ", and the regions' copies," : "",
            estimate_source(gains->machine).text);
    if (gains->by_cupy)
        SAY("%sNumPy's calls have CuPy's further costs added, as an estimate. Importing CuPy is "
            "not counted.",
            is_estimated ? " " : "");
}

Advice advice_on(const Gains *gains) {
    Advice advice = {0};
    say_opening(gains, &advice.opening);
    say_visibility_warning(gains->recording, &advice.warning);
    say_first(gains, &advice.first);
    say_whole(gains, &advice.whole);
    say_kept(gains, &advice.kept);
    say_regions(gains, &advice.regions);
    say_gaps(gains, &advice.gaps);
    say_basis(gains, &advice.basis);
    return advice;
}
