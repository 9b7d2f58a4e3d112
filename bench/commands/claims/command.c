/* claims: the evidence for each common claim, from stored results. */
#include "cli/command.h"
#include "cli/shared_flags.h"
#include "report/run/claims.h"
#include "report/wording.h"
#include "support/macros.h"
#include "support/streams.h"

typedef struct {
    Format format;
} ClaimsOptions;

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

static bool print_claims(FILE *out, const Analysis *analysis, Format format, Error *error) {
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

static bool report_claims(void *values, const Arguments *arguments, Error *error) {
    const ClaimsOptions *options = values;
    Analysis analysis;
    if (!analysis_open(&analysis, arguments->words[0], error))
        return false;
    bool printed = print_claims(our_stdout(), &analysis, options->format, error);
    analysis_close(&analysis);
    return printed;
}

static const Flag flags[] = {
    FLAGS_FOR(ClaimsOptions, format, format_flag),
    {0},
};

const Command claims_command = {
    .name = "claims",
    .arguments = "DIR",
    .summary = "judge ten common claims about GPUs by stored results",
    .examples = "  breakeven claims data/machines/h200\n",
    .examples_in_overview = true,
    .flags = {.flags = flags},
    .options_bytes = sizeof(ClaimsOptions),
    .min_words = 1,
    .max_words = 1,
    .act = report_claims,
};
