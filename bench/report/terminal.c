#include "terminal.h"

#include "claims.h"
#include "precisions.h"
#include "shifts.h"
#include "warnings.h"

static void print_claims_in_brief(FILE *out, const Analysis *analysis) {
    Claim claims[CLAIM_COUNT];
    claims_state(analysis, claims);
    const char *heading = "\nCommon claims about GPUs (`breakeven claims` gives the evidence):\n\n";
    for (ClaimVerdict verdict = CLAIM_HOLDS; verdict <= CLAIM_FAILS; verdict++) {
        Sentence list = {""};
        for (const Claim *claim = claims; claim < claims + CLAIM_COUNT; claim++)
            if (claim->verdict == verdict)
                APPEND(list.text, "%s%s", list.text[0] ? ", " : "", claim->id);
        if (!list.text[0])
            continue;
        fputs(heading, out);
        heading = "";
        text_print_wrapped(out, short_text("%-8s", claim_verdict_names[verdict]).text, list.text);
    }
}

static bool print_section(FILE *out, const char *heading, Table table, Error *error) {
    if (table_has_rows(&table))
        fprintf(out, "\n%s:\n\n", heading);
    return table_finish(&table, table_has_rows(&table) ? out : NULL, FORMAT_TABLE, error);
}

bool print_verdicts(FILE *out, const Analysis *analysis, Format format, Error *error) {
    if (format == FORMAT_CSV || format == FORMAT_JSON) {
        Table data = breakeven_data(analysis);
        return table_finish(&data, out, format, error);
    }
    text_print_wrapped(out, "", machine_sentence(&analysis->results).text);
    if (!analysis_has_gpu(analysis))
        return print_section(out, "The CPU alone, at the largest size", cpu_table(analysis),
                             error) &&
               print_section(out, precisions_heading, precisions_table(analysis), error);
    bool printed =
        print_section(out, "The GPU wins from a size between", breakeven_table(analysis), error) &&
        print_section(
            out, "Its speed-up over the best CPU code at the largest size, with the 95% interval",
            speedup_table(analysis), error) &&
        print_section(out, precisions_heading, precisions_table(analysis), error) &&
        print_section(out, libraries_heading, libraries_table(analysis), error) &&
        print_section(out, situations_heading, situations_table(analysis), error) &&
        print_section(out, travel_heading, travel_table(analysis), error);
    print_claims_in_brief(out, analysis);
    return printed;
}

void print_warnings(FILE *out, const Analysis *analysis) {
    Warning warnings[MOST_WARNINGS];
    size_t count = warnings_find(analysis, warnings);
    for (size_t i = 0; i < count; i++) {
        Sentence sentence = {""};
        APPEND(sentence.text, "%s %s", warnings[i].cause, warnings[i].remedy);
        fputs(i == 0 ? "\n" : "", out);
        text_print_wrapped(out, "warning: ", sentence.text);
    }
}

static Table claims_data(const Claim *claims) {
    Table table = table_start("id|verdict|claim|evidence|rule");
    for (const Claim *claim = claims; claim < claims + CLAIM_COUNT; claim++) {
        const char *cells[] = {claim->id, claim_verdict_names[claim->verdict], claim->statement,
                               claim->evidence, claim->rule};
        for (size_t i = 0; i < COUNT_OF(cells); i++)
            table_text(&table, cells[i]);
    }
    return table;
}

bool print_claims(FILE *out, const Analysis *analysis, Format format, Error *error) {
    Claim claims[CLAIM_COUNT];
    claims_state(analysis, claims);
    if (format != FORMAT_TABLE) {
        Table data = claims_data(claims);
        return table_finish(&data, out, format, error);
    }
    text_print_wrapped(out, "", machine_sentence(&analysis->results).text);
    fputs(
        "Brackets hold 95% intervals. \"Clearly\" means that the whole interval is on that side.\n",
        out);
    for (const Claim *claim = claims; claim < claims + CLAIM_COUNT; claim++) {
        fprintf(out, "\n%-9s \"%s\" (%s)\n", claim_verdict_names[claim->verdict], claim->statement,
                claim->id);
        text_print_wrapped(out, "          ", claim->evidence);
        text_print_wrapped(out, "    rule: ", claim->rule);
    }
    return true;
}
