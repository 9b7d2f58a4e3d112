#include "terminal.h"

#include "claims.h"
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

bool print_verdicts(FILE *out, const Analysis *analysis, Format format, Error *error) {
    bool has_gpu = analysis_has_gpu(analysis);
    if (format == FORMAT_CSV || format == FORMAT_JSON) {
        Table data = breakeven_data(analysis);
        return table_finish(&data, out, format, error);
    }
    text_print_wrapped(out, "", machine_sentence(&analysis->results).text);
    fputs(has_gpu ? "\nThe GPU wins from a size between:\n\n"
                  : "\nThe CPU alone, at the largest size:\n\n",
          out);
    Table table = has_gpu ? breakeven_table(analysis) : cpu_table(analysis);
    bool printed = table_finish(&table, out, format, error);
    if (!has_gpu || !printed)
        return printed;
    fputs("\nIts speed-up over the best CPU code at the largest size, with the 95% interval:\n\n",
          out);
    table = speedup_table(analysis);
    printed = table_finish(&table, out, format, error);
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
