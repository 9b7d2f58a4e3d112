#include "samples.h"

#include <math.h>

int sample_count(const LoopFindings *loop) {
    int count = 0;
    while (count < MAX_LOOP_SAMPLES && loop->runs >> count)
        count++;
    return count;
}

void samples_merge(ProgramLoop *loop, const LoopFindings *found) {
    for (size_t i = 0; i < MAX_LOOP_SAMPLES; i++) {
        LoopSample *sample = &loop->facts.samples[i];
        double cpu_s = sample->cpu_s;
        sample->is_checked = false;
        if (found->samples[i].is_counted || found->samples[i].is_checked)
            *sample = found->samples[i];
        sample->cpu_s = cpu_s;
    }
    loop->facts.limits = found->limits;
    if (found->samples[0].is_counted)
        SET_TEXT(loop->facts.indices, "%s", found->indices);
    samples_extrapolate(loop);
}

/* A loop's runs may differ, as on the levels of a multigrid, and the samples may miss the mix. So
 * a figure is taken to grow with a run's time on the CPU, of which the mean is known: samples of 1
 * and 9 flops in 1 and 9 ms give 2 flops for a mean run of 2 ms. The result is held within the
 * samples' range, which makes it exact where all runs are alike. The first run also pays for page
 * faults and cold caches, so it stands for the others only if it is the one sample. */
static double mean_run(const ProgramLoop *loop, double (*figure_of)(const LoopSample *)) {
    const LoopSample *samples = loop->facts.samples;
    double first = figure_of(&samples[0]), least = NAN, most = NAN, sum = 0, sum_s = 0;
    for (int i = 1; i < MAX_LOOP_SAMPLES; i++) {
        double figure = figure_of(&samples[i]);
        if (isnan(figure))
            continue;
        least = fmin(least, figure);
        most = fmax(most, figure);
        sum += figure;
        sum_s += samples[i].cpu_s;
    }
    double later_runs = (double)loop->facts.runs - 1;
    if (isnan(least) || later_runs < 1)
        return first;
    double scaled = sum / sum_s * (loop->profiled_s - samples[0].cpu_s) / later_runs;
    double later = fmin(most, fmax(least, scaled));
    return isnan(first) ? later : later + (first - later) / (later_runs + 1);
}

static double iterations_of(const LoopSample *sample) {
    return sample->is_counted ? sample->iterations : NAN;
}

static double f32_flops_of(const LoopSample *sample) {
    return sample->is_counted ? sample->flops_f32 : NAN;
}

static double f64_flops_of(const LoopSample *sample) {
    return sample->is_counted ? sample->flops_f64 : NAN;
}

static double bytes_of(const LoopSample *sample) {
    return sample->is_counted ? sample->bytes : NAN;
}

static double gpu_s_of(const LoopSample *sample) {
    return sample->is_checked ? sample->gpu_s : NAN;
}

void samples_extrapolate(ProgramLoop *loop) {
    loop->iterations = mean_run(loop, iterations_of);
    loop->flops_f32 = mean_run(loop, f32_flops_of);
    loop->flops_f64 = mean_run(loop, f64_flops_of);
    loop->bytes = mean_run(loop, bytes_of);
    loop->resident_s = loop->facts.outcome == LOOP_FINE
                           ? mean_run(loop, gpu_s_of) * (double)loop->facts.runs
                           : NAN;
}
