#include "terminal.h"

#include "claims.h"
#include "data.h"
#include "disturbance.h"
#include "precisions.h"
#include "report/warnings.h"
#include "sections.h"
#include "summary.h"
#include "verdicts.h"

static void print_claims_in_brief(FILE *out, const Analysis *analysis) {
    Claim claims[CLAIM_COUNT];
    claims_state(analysis, claims);
    const char *heading = "\nCommon claims about GPUs (`breakeven claims` gives the evidence):\n\n";
    for (ClaimVerdict verdict = CLAIM_HOLDS; verdict <= CLAIM_FAILS; verdict++) {
        LongString list = {""};
        for (const Claim *claim = claims; claim < claims + CLAIM_COUNT; claim++)
            if (claim->verdict == verdict)
                APPEND(list.text, "%s%s", list.text[0] ? ", " : "", claim->id);
        if (!list.text[0])
            continue;
        fputs(heading, out);
        heading = "";
        text_print_wrapped(out, short_string("%-8s", claim_verdict_names[verdict]).text, list.text);
    }
}

static void print_summary(FILE *out, const Analysis *analysis) {
    LongString sentences[MAX_SUMMARY_SENTENCES];
    fputc('\n', out);
    for (size_t i = 0; i < HEADLINE_COUNT; i++)
        text_print_wrapped(out, short_string("%-17s", modes[headline_modes[i]].label).text,
                           headline_meanings[i]);
    fputc('\n', out);
    for (size_t i = 0, count = summary_of(analysis, sentences); i < count; i++)
        text_print_wrapped(out, "- ", sentences[i].text);
    LongString disturbance = disturbance_sentence(analysis);
    if (disturbance.text[0]) {
        fputc('\n', out);
        text_print_wrapped(out, "", disturbance.text);
    }
}

static bool print_details(FILE *out, const Analysis *analysis, Error *error) {
    for (const Section *section = detail_sections; section->heading; section++)
        if (!table_finish_under(out, section->heading, section->build(analysis), error))
            return false;
    print_claims_in_brief(out, analysis);
    return true;
}

bool print_verdicts(FILE *out, const Analysis *analysis, Format format, bool details,
                    Error *error) {
    if (format == FORMAT_CSV || format == FORMAT_JSON) {
        Table data = verdicts_data(analysis);
        return table_finish(&data, out, format, error);
    }
    text_print_wrapped(out, "", machine_sentence(&analysis->results).text);
    if (!analysis_has_gpu(analysis))
        return table_finish_under(out, "The CPU alone, at the largest size", cpu_table(analysis),
                                  error) &&
               table_finish_under(out, precisions_heading, precisions_table(analysis), error);
    if (!table_finish_under(out, headline_section.heading, headline_section.build(analysis), error))
        return false;
    print_summary(out, analysis);
    return table_finish_under(out, precisions_heading, precisions_table(analysis), error) &&
           table_finish_under(out, libraries_heading, libraries_table(analysis), error) &&
           (!details || print_details(out, analysis, error));
}

void print_warnings(FILE *out, const Analysis *analysis) {
    Warnings found = warnings_of(analysis);
    for (size_t i = 0; i < found.count; i++) {
        LongString sentence = {""};
        APPEND(sentence.text, "%s %s", found.warnings[i].cause, found.warnings[i].remedy);
        fputs(i == 0 ? "\n" : "", out);
        text_print_wrapped(out, "warning: ", sentence.text);
    }
}
