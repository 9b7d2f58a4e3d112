/* An HTCondor job asks for a GPU and a driver that can run the program, whatever built it. */
#include "expect.h"

#include "commands/jobs/jobs.h"
#include "support/macros.h"

#include <stdlib.h>

static ShortString minimums_for(const char *cuda, bool build) {
    static Batch batch;
    batch.build = build;
    SET_TEXT(batch.cuda, "%s", cuda);
    char *text = NULL;
    size_t bytes = 0;
    FILE *out = open_memstream(&text, &bytes);
    condor_scheduler.print_job(out, &batch, &(BatchJob){.name = {"any"}});
    fclose(out);
    ShortString minimums = {""};
    for (char *rest = text, *line; (line = strsep(&rest, "\n"));)
        if (strncmp(line, "gpus_minimum_", strlen("gpus_minimum_")) == 0)
            APPEND(minimums.text, "%s; ", line + strlen("gpus_minimum_"));
    free(text);
    return minimums;
}

int main(void) {
    static const struct {
        const char *cuda, *minimums;
    } builds[] = {
        {"nvcc 13.0.88 for 90", "capability = 9.0; runtime = 13.0; "},
        {"nvcc 11.8.89 for 37-real 86-real 37-virtual", "capability = 3.7; runtime = 11.0; "},
        {"nvcc 12.9.86 for 120-real 90a 61-virtual", "capability = 6.1; runtime = 12.0; "},
        {"nvcc 12.9.86 for 100f 120", "capability = 10.0; runtime = 12.0; "},
        {"nvcc 12.4.131 for all-major", "capability = 5.0; runtime = 12.0; "},
        {"", ""},
    };
    for (size_t i = 0; i < COUNT_OF(builds); i++) {
        EXPECT_TEXT(minimums_for(builds[i].cuda, false).text, builds[i].minimums);
        EXPECT_TEXT(minimums_for(builds[i].cuda, true).text, "");
    }
    return conclude();
}
