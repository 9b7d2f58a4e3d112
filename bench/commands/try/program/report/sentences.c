#include "sentences.h"

#include "report/wording.h"

#include <math.h>

static ShortString threads_words(int threads) {
    return short_string("%d %s", threads, threads == 1 ? "thread" : "threads");
}

static ShortString loops_words(size_t count) {
    return short_string("%zu %s", count, count == 1 ? "loop" : "loops");
}

LongString cpu_run_words(const Findings *findings, const RunRecord *run) {
    LongString words = {""};
    APPEND(words.text, "%s, %s",
           run->kind == KIND_AS_BUILT     ? findings->built_with.text
           : run->kind == KIND_BEST_FLAGS ? findings->tuned_with.text
                                          : "LLVM",
           threads_words(run_threads(findings, run)).text);
    return words;
}

LongString gpu_words(const Findings *findings) {
    const GpuCeilings *gpu = &findings->ceilings;
    LongString words = {""};
    APPEND(words.text, "%s%s%s", gpu->name.text, gpu->date.text[0] ? " recorded on " : "",
           gpu->date.text);
    return words;
}

LongString function_words(const HostFunction *function) {
    LongString words = {""};
    APPEND(words.text, function->line.text[0] ? "%s (%s)" : "%s", function->name.text,
           function->line.text);
    return words;
}

static void add_obstacle(const Findings *findings, LongString *sentence) {
    const char *trouble = findings->obstacle_run ? findings->obstacle_run->trouble.text : "";
    switch (findings->obstacle) {
    case OBSTACLE_BUILD_FAILS:
        APPEND(sentence->text, " As LLVM builds it, and still on the CPU, it %s.", trouble);
        break;
    case OBSTACLE_NO_LOOPS:
        APPEND(sentence->text, " It runs no OpenMP loop, so there is nothing to put on a GPU.");
        break;
    case OBSTACLE_CHECK_FAILS:
        APPEND(sentence->text, " The run that was to %s its loops %s.",
               findings_have_gpu(findings) ? "check" : "count", trouble);
        break;
    case OBSTACLE_NO_LOOP_PORTED:
        APPEND(sentence->text, " None of its loops could go to the GPU.");
        break;
    case OBSTACLE_RUN_FAILS:
    case OBSTACLE_OUTPUT_DIFFERS:
        APPEND(sentence->text, " With its loops on the GPU it %s, so that run has no time.",
               trouble);
        break;
    case OBSTACLE_TOO_SLOW:
        APPEND(sentence->text, " Our port of it is too slow to time: %s%s.",
               *trouble ? "the run " : "its kernels' samples show that", trouble);
        break;
    default:
        break;
    }
}

static void add_times(const ProgramAnswer *answer, LongString *sentence) {
    const Findings *findings = answer->findings;
    APPEND(sentence->text, " %s takes %s on the CPU at best", findings->name.text,
           format_seconds(findings->best_cpu->wall_s).text);
    if (findings->best_gpu)
        APPEND(sentence->text, ", and %s with %s on the GPU, start-up included: %s as fast",
               format_seconds(answer->judgement.gpu_s).text,
               loops_words(findings->best_gpu->loops_on_gpu).text,
               format_ratio(answer->judgement.speedup).text);
    APPEND(sentence->text, ".");
}

static void add_bound(const ProgramAnswer *answer, LongString *sentence) {
    const Findings *findings = answer->findings;
    const Judgement *judgement = &answer->judgement;
    ShortString least = format_seconds(judgement->least_gpu_s);
    if (isnan(judgement->least_gpu_s)) {
        if (findings->best_gpu)
            APPEND(sentence->text, " What a hand-tuned port could do is not known.");
        return;
    }
    if (!findings_have_gpu(findings))
        APPEND(sentence->text, " This is an ESTIMATE, for the %s:", gpu_words(findings).text);
    bool opens = findings_have_gpu(findings);
    if (judgement->could_win)
        APPEND(sentence->text,
               " %s hand-tuned port could take as little as %s, and be up to %s as fast.",
               opens ? "A" : "a", least.text,
               format_ratio(findings->best_cpu->wall_s / judgement->least_gpu_s).text);
    else
        APPEND(sentence->text, " %s a hand-tuned port of its loops would take at least %s.",
               opens ? "Even" : "even", least.text);
}

static void add_cause(const ProgramAnswer *answer, LongString *sentence) {
    static const char *const costs[] = {[COST_START] = "starting the GPU",
                                        [COST_HOST_CODE] = "the code outside the loops",
                                        [COST_MOVING] = "moving data",
                                        [COST_KERNELS] = "the kernels",
                                        [COST_LOOPS_ON_CPU] = "the loops that stay on the CPU"};
    const Judgement *judgement = &answer->judgement;
    if (judgement->is_gain_unexplained)
        APPEND(sentence->text, " But its loops on the GPU do not account for that gain, which may "
                               "be this machine's noise.");
    else if (judgement->more_threads_might_win)
        APPEND(sentence->text,
               " But it uses only %d of the CPU's %d threads, and might be as fast with all.",
               answer->findings->own_threads, answer->findings->as_built->threads);
    else if (judgement->verdict == VERDICT_UNKNOWN && judgement->could_win)
        APPEND(sentence->text, " So the fault may be our port's, which loses most in %s (%s).",
               costs[judgement->limit], format_seconds(judgement->costs[judgement->limit]).text);
    else if (judgement->verdict == VERDICT_CPU || judgement->verdict == VERDICT_TIE)
        APPEND(sentence->text, " The largest part of that is %s.",
               judgement->limit >= COST_KERNELS ? "the loops themselves" : costs[judgement->limit]);
}

static bool has_hidden_race(const ProgramLoop *loop) {
    return loop->facts.runs > 0 && loop->facts.mistake[0] && loop->facts.outcome != LOOP_RACES;
}

bool loop_races(const ProgramLoop *loop) {
    return loop->facts.outcome == LOOP_RACES || has_hidden_race(loop);
}

const ProgramLoop *first_racing_loop(const Findings *findings) {
    for (EACH_LOOP(loop, findings))
        if (loop_races(loop))
            return loop;
    return NULL;
}

LongString mistake_sentence(const Findings *findings) {
    const ProgramLoop *loop = first_racing_loop(findings);
    LongString sentence = {""};
    if (loop)
        APPEND(sentence.text, "The program's OpenMP has a mistake. %s",
               loop_sentence(findings, loop).text);
    return sentence;
}

LongString answer_sentence(const ProgramAnswer *answer) {
    static const Winner winners[] = {
        [VERDICT_CPU] = WINNER_CPU, [VERDICT_TIE] = WINNER_TIE, [VERDICT_GPU] = WINNER_GPU};
    const Findings *findings = answer->findings;
    Verdict verdict = answer->judgement.verdict;
    LongString sentence = {""};
    if (verdict == VERDICT_NO_GPU)
        APPEND(sentence.text, "There is no verdict, as no GPU was measured.");
    else if (verdict == VERDICT_UNKNOWN)
        APPEND(sentence.text, "The verdict is unknown.");
    else
        APPEND(sentence.text, "%s", verdict_openings[winners[verdict]]);
    add_times(answer, &sentence);
    add_obstacle(findings, &sentence);
    if (verdict != VERDICT_GPU && !answer->judgement.is_gain_unexplained &&
        !answer->judgement.more_threads_might_win)
        add_bound(answer, &sentence);
    if (findings->best_gpu)
        add_cause(answer, &sentence);
    return sentence;
}

LongString loop_reason(const Findings *findings, const ProgramLoop *loop) {
    LongString reason = {""};
    if (loop->facts.outcome != LOOP_FINE)
        APPEND(reason.text, "%s", loop->facts.reason);
    else if (loop->facts.runs > 0 && !loop->is_on_gpu &&
             (findings->best_gpu || findings->obstacle == OBSTACLE_NO_LOOP_PORTED))
        APPEND(reason.text, "%s",
               isnan(loop->resident_s) ? "could not be checked on the GPU"
                                       : "is slower as our kernel, even with its data on the GPU");
    return reason;
}

LongString loop_sentence(const Findings *findings, const ProgramLoop *loop) {
    LongString reason = loop_reason(findings, loop), sentence = {""};
    if (has_hidden_race(loop))
        APPEND(sentence.text, "The loop at %s %s, as it is in our port.%s", loop->facts.place,
               loop->facts.mistake, reason.text[0] ? " " : "");
    if (reason.text[0])
        APPEND(sentence.text, "The loop at %s %s. %s stays on the CPU.", loop->facts.place,
               reason.text, loop->facts.outcome == LOOP_RACES ? "The loop" : "It");
    return sentence;
}

static LongString flags_note(const Findings *findings) {
    double gain = findings->as_built->wall_s / findings->best_cpu->wall_s;
    LongString note = {""};
    if (gain > 1.1)
        APPEND(note.text,
               "The CPU alone gains %s from another build (%s), whose allocator keeps its pages. "
               "The GPU has to beat that.",
               format_ratio(gain).text, cpu_run_words(findings, findings->best_cpu).text);
    else
        APPEND(note.text, "Better CPU flags alone gained little or nothing.");
    return note;
}

static LongString discarded_note(const Findings *findings) {
    bool has_right[KIND_ON_GPU + 1] = {false};
    const RunRecord *wrong[KIND_ON_GPU + 1] = {NULL};
    for (const RunRecord *run = findings->runs; run < findings->runs + findings->run_count; run++) {
        has_right[run->kind] |= run->fate == FATE_RIGHT;
        if (run->trouble.text[0] && !wrong[run->kind])
            wrong[run->kind] = run;
    }
    LongString note = {""};
    if (!has_right[KIND_BEST_FLAGS] && wrong[KIND_BEST_FLAGS])
        APPEND(note.text, "With the best flags it %s, so that build has no time. ",
               wrong[KIND_BEST_FLAGS]->trouble.text);
    else if (!has_right[KIND_BEST_FLAGS])
        APPEND(note.text, "It could not be built with the best flags. ");
    if (!has_right[KIND_ON_CPU] && wrong[KIND_ON_CPU] && findings->obstacle != OBSTACLE_BUILD_FAILS)
        APPEND(note.text, "As LLVM builds it, it %s even on the CPU, so that build has no time.",
               wrong[KIND_ON_CPU]->trouble.text);
    return note;
}

static LongString moving_note(const ProgramAnswer *answer) {
    const Judgement *judgement = &answer->judgement;
    const HostFunction *function = judgement->paging_function;
    LongString note = {""};
    if (!answer->findings->best_gpu)
        return note;
    if (judgement->costs[COST_MOVING] == 0)
        return (LongString){"Moving data takes too little time to measure."};
    APPEND(note.text, "Moving data takes about %s, or %s of the time with the GPU.",
           format_seconds(judgement->costs[COST_MOVING]).text,
           format_percent(judgement->costs[COST_MOVING] / judgement->gpu_s).text);
    if (function && judgement->host_moving_s > 0.01 * judgement->gpu_s)
        APPEND(note.text, " Host code waits %s for it, most of all in %s.",
               format_seconds(judgement->host_moving_s).text, function_words(function).text);
    return note;
}

static LongString check_note(const Findings *findings) {
    LongString note = {""};
    if (!findings_have_gpu(findings))
        APPEND(note.text, "No GPU: %s.", findings->no_gpu.text);
    if (!findings->best_gpu)
        return note;
    const OutputVerdict *output = &findings->best_gpu->output;
    APPEND(note.text, "Each loop on the GPU matched the CPU's results in sampled runs. ");
    if (output->compared == 0)
        APPEND(note.text, "The program's output has no steady number to compare.");
    else
        APPEND(note.text,
               "So did the program's output (numbers compared: %s; left out as timings or chance: "
               "%s).",
               format_count((double)output->compared).text,
               format_count((double)output->varying).text);
    return note;
}

void program_notes(const ProgramAnswer *answer, LongString notes[PROGRAM_NOTES]) {
    notes[0] = flags_note(answer->findings);
    notes[1] = discarded_note(answer->findings);
    notes[2] = moving_note(answer);
    notes[3] = check_note(answer->findings);
}
