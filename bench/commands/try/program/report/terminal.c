#include "terminal.h"

#include "first_step.h"
#include "tables.h"

enum { LOOPS_SHOWN = 6, REASONS_SHOWN = 5, FUNCTIONS_SHOWN = 5 };

static bool print_table(FILE *out, Table table, Error *error) {
    bool has_rows = table_has_rows(&table);
    fputs(has_rows ? "\n" : "", out);
    return table_finish(&table, has_rows ? out : NULL, FORMAT_TABLE, error);
}

static void print_note(FILE *out, const char *text) {
    if (*text)
        text_print_wrapped(out, "- ", text);
}

static void print_reasons(FILE *out, const Findings *findings) {
    size_t count = 0;
    for (int wants_races = 1; wants_races >= 0; wants_races--)
        for (EACH_LOOP(loop, findings)) {
            LongString sentence = loop_sentence(findings, loop);
            if (sentence.text[0] && loop_races(loop) == wants_races && ++count <= REASONS_SHOWN &&
                loop != first_racing_loop(findings))
                print_note(out, sentence.text);
        }
    if (count > REASONS_SHOWN)
        print_note(
            out,
            short_string("The page has all %zu loops that race or stay on the CPU.", count).text);
}

bool program_print(FILE *out, const ProgramAnswer *answer, Error *error) {
    const Findings *findings = answer->findings;
    text_print_wrapped(out, "", answer_sentence(answer).text);
    if (first_racing_loop(findings)) {
        fputc('\n', out);
        text_print_wrapped(out, "", mistake_sentence(findings).text);
    }
    if (findings->obstacle == OBSTACLE_OUTPUT_DIFFERS)
        text_print_wrapped(
            out, "The first difference: ", findings->obstacle_run->output.difference.text);
    if (!print_table(out, program_times_table(answer), error) ||
        !print_table(out,
                     findings->obstacle == OBSTACLE_NO_LOOPS
                         ? program_functions_table(findings, FUNCTIONS_SHOWN)
                         : program_loops_table(answer, LOOPS_SHOWN),
                     error))
        return false;
    fputc('\n', out);
    print_reasons(out, findings);
    LongString notes[PROGRAM_NOTES];
    program_notes(answer, notes);
    for (size_t i = 0; i < PROGRAM_NOTES; i++)
        print_note(out, notes[i].text);
    fputc('\n', out);
    text_print_wrapped(out, "First: ", first_step_sentence(answer).text);
    return true;
}
