#include "advice.h"

#include "commands/watch/analysis/cupy.h"
#include "report/wording.h"

#include <math.h>

#define SAY(...) APPEND(out->text, __VA_ARGS__)

/* A smaller gain for the whole program is not worth a port. */
static const double worth_it = 1.1;
/* A smaller gain may be lost to what a forecast leaves out; see docs/watch.md. */
static const double sure_gain = 1.5;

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

/* The site that saves the most, if its time became the one at that offset in its Gain. It must not
 * take longer to start than `start_s`. */
static const Site *saves_most(const Gains *gains, size_t offset, double start_s) {
    const Site *best = NULL;
    double most_s = 0;
    for (size_t i = 0; i < gains->recording->count; i++) {
        const Site *site = &gains->recording->sites[i];
        double saved_s = site->cpu_s - *(const double *)((const char *)&gains->sites[i] + offset);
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
    const Watched *program = &recording->program;
    SAY("%.200s took %s%s%s: %s in library calls, %s in OpenMP regions, and %s unexplained.",
        program->command, format_seconds(program->wall_s).text, program->ending[0] ? ", and " : "",
        program->ending, share_of(gains, seconds_in(recording, SITE_LIBRARY)).text,
        share_of(gains, seconds_in(recording, SITE_REGION)).text,
        share_of(gains, recording_unexplained_s(recording)).text);
}

static void say_blind(const Recording *recording, LongString *out) {
    static const char *const causes_of[] = {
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
        SAY("%s", causes_of[recording->program.visibility]);
    else if (!longest(recording, SITE_LIBRARY) && !longest(recording, SITE_REGION))
        SAY("No library call or OpenMP region was seen. A BLAS or an OpenMP runtime that is linked "
            "statically cannot be, nor can a child that is static, setuid or given a new "
            "environment.");
}

static void say_better_library(const Gains *gains, LongString *out) {
    const Site *site = saves_most(gains, offsetof(Gain, own_cpu_s), INFINITY);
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
    if (gains->best.sites && gains->own_cpu.seconds < worth_it * gains->best.seconds)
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

/* Of the library calls with no forecast, in all their shapes: their time, and the longest. */
static double seconds_unforeseen(const Gains *gains, const Site **longest_one) {
    double seconds = 0;
    for (size_t i = gains->recording->count; i-- > 0;) {
        const Site *site = &gains->recording->sites[i];
        if (site->kind == SITE_LIBRARY && isnan(gains->sites[i].gpu_s) && !cupy_sheds(site)) {
            seconds += site->cpu_s;
            *longest_one = site;
        }
    }
    return seconds;
}

static void say_first(const Gains *gains, LongString *out) {
    const Recording *recording = gains->recording;
    const Site *region = longest(recording, SITE_REGION), *other = longest(recording, SITE_OTHER),
               *call = longest(recording, SITE_LIBRARY), *unforeseen = NULL;
    double unforeseen_s = seconds_unforeseen(gains, &unforeseen);
    double wall_s = recording->program.wall_s, unexplained_s = recording_unexplained_s(recording);
    double region_limit = gains_limit(gains, seconds_in(recording, SITE_REGION));
    if (wall_s / gains->own_cpu.seconds > worth_it) {
        say_better_library(gains, out);
    } else if (wall_s / gains->best.seconds > worth_it) {
        const Site *site = saves_most(gains, offsetof(Gain, gpu_s), gains->best.start_s);
        SAY("Move %s %s to the GPU: its %s would become %s.", site->name, site->shape,
            format_seconds(site->cpu_s).text, format_seconds(gain_of(gains, site)->gpu_s).text);
    } else if (wall_s / gains->kept.seconds > fmax(worth_it, region_limit)) {
        const Site *site = saves_most(gains, offsetof(Gain, kept_s), gains->kept.start_s);
        SAY("Do not move single calls, since the copies take what the GPU gains. %s %s pays only "
            "if its arrays can stay on the GPU.",
            site->name, site->shape);
    } else if (region_limit > worth_it) {
        say_region(gains, region, out);
    } else if (unforeseen && gains_limit(gains, unforeseen_s) > worth_it) {
        SAY("Time %s on a GPU. It leads the calls that have no forecast here, and those have %s of "
            "the time.",
            unforeseen->name, share_of(gains, unforeseen_s).text);
        if (strstr(unforeseen->shape, SHAPE_ALL_VECTORS))
            SAY(" But first see whether the thin SVD will do (full_matrices=False in NumPy), which "
                "is far less work.");
    } else if (gains->best.is_held_up || gains->own_cpu.is_held_up) {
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
    } else if (wall_s / (gains->best.seconds - gains->best.start_s) > worth_it) {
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
    const Site *unforeseen = NULL;
    double wall_s = gains->recording->program.wall_s,
           unforeseen_s = seconds_unforeseen(gains, &unforeseen);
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
    if (port->shed_s > wall_s / 100)
        SAY(" It also saves %s of NumPy's copying for LAPACK.", format_seconds(port->shed_s).text);
    if (unforeseen_s > wall_s / 10)
        SAY(" Calls that have no forecast stay as they are, with %s of the time.",
            share_of(gains, unforeseen_s).text);
    if (gains_speedup(gains) > 1 && gains_speedup(gains) < sure_gain)
        SAY(" So small a gain is uncertain: a real port has costs that a forecast leaves out.");
    if (port->is_held_up)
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
        unknown_s += gains->sites[i].unknown_to ? site->cpu_s : 0;
        if (gains->sites[i].unknown_to && unknown_s > recording->program.wall_s / 100 &&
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
    say_blind(gains->recording, &advice.blind);
    say_first(gains, &advice.first);
    say_whole(gains, &advice.whole);
    say_kept(gains, &advice.kept);
    say_regions(gains, &advice.regions);
    say_gaps(gains, &advice.gaps);
    say_basis(gains, &advice.basis);
    return advice;
}
