/* A whole program's answer in words, for the terminal and the page alike. None of them holds
 * anything that the program printed. */
#ifndef TRY_PROGRAM_REPORT_SENTENCES_H
#define TRY_PROGRAM_REPORT_SENTENCES_H

#include "verdict.h"

typedef struct {
    const Findings *findings;
    Judgement judgement;
} ProgramAnswer;

LongString answer_sentence(const ProgramAnswer *answer);
/* Whether or not the race keeps it on the CPU. */
bool loop_races(const ProgramLoop *loop);
/* The hottest loop whose OpenMP has a mistake, and the words for it; or NULL, and none. */
const ProgramLoop *first_racing_loop(const Findings *findings);
LongString mistake_sentence(const Findings *findings);
/* Why it is not on the GPU, reading on from "The loop "; empty if nothing keeps it off. */
LongString loop_reason(const Findings *findings, const ProgramLoop *loop);
/* "The loop at a.c:12 calls fwrite, so it stays on the CPU."; or empty. */
LongString loop_sentence(const Findings *findings, const ProgramLoop *loop);

/* On the CPU's flags, the moving of data and the checks. Some may be empty. */
enum { PROGRAM_NOTES = 4 };
void program_notes(const ProgramAnswer *answer, LongString notes[PROGRAM_NOTES]);

/* "gcc 12.2 -O2, 16 threads" */
LongString cpu_run_words(const Findings *findings, const RunRecord *run);
/* "advect (hydro.c:120)" */
LongString function_words(const HostFunction *function);
/* Its name, and whether it is a recorded one. */
LongString gpu_words(const Findings *findings);

#endif
