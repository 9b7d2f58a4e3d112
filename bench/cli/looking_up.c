/* `ask` from stored results: with --machine, or as a courtesy where there is no GPU. */
#include "commands.h"

#include "analysis/lookup.h"
#include "folder.h"
#include "input_flags.h"
#include "report/answer.h"
#include "report/missing_gpu.h"
#include "session.h"
#include "support/names.h"
#include "support/streams.h"

static Lookup lookup;

static bool read_case(const Options *options, const Workload **workload, CaseKey *key,
                      Error *error) {
    static Registry registry;
    const Workload *chosen[MOST_WORKLOADS];
    size_t count = 0;
    registry_start(&registry);
    if (!choose_workloads(&registry, options, chosen, &count, error))
        return false;
    if (count != 1)
        return FAIL(error, EXIT_USAGE, "ask needs a WORKLOAD; see `breakeven ask --help`");
    Job job = sweeps_job(&(Sweeps){0}, options, chosen[0]);
    Instance instance;
    bool described = instance_describe(&instance, &job, error);
    *workload = chosen[0];
    *key = instance.key;
    instance_close(&instance);
    return described;
}

static bool names_own_data(const Options *options) {
    return options->inputs.count > 0 || options->model;
}

bool needs_measuring(const Options *options) {
    const MachineChoices *here = &options->machine;
    return names_own_data(options) || options->save_output || options->out || here->isa ||
           here->blas || here->device || here->cpu_only || here->require_gpu;
}

bool answer_from_stored(const Options *options, Error *error) {
    const Workload *workload = NULL;
    CaseKey key;
    Analysis stored;
    if (!input_flags_check(options, error) || !read_case(options, &workload, &key, error) ||
        !analysis_open(&stored, options->recorded.values[0], error))
        return false;
    const Answer *answer = &lookup.answer;
    bool answered =
        lookup_answer(&stored, workload, key, (size_t)options->machine.threads, &lookup, error) &&
        (!options->sweep || same(options->sweep, answer->curve->axis) ||
         FAIL(error, EXIT_USAGE, "--sweep %.80s: the stored sweep is along %s", options->sweep,
              answer->curve->axis)) &&
        print_answer(our_stdout(), answer, &(Porting){0},
                     options->sweep || answer->is_interpolated || answer->threads,
                     missing_gpu_table(FORMAT_JSON), options->format, error);
    analysis_close(&stored);
    return answered;
}

void offer_stored_answer(const Options *options) {
    const Workload *workload = NULL;
    CaseKey key;
    Analysis stored;
    Error ignored;
    if (names_own_data(options) || !read_case(options, &workload, &key, &ignored) ||
        !folder_open_machine(NULL, &stored, &ignored))
        return;
    if (lookup_answer(&stored, workload, key, 0, &lookup, &ignored)) {
        fputs("\n==== ANOTHER MACHINE's answer ====\n\n", our_stdout());
        print_answer_in_brief(our_stdout(), &lookup.answer);
        fputs("For all of it, add --machine ", our_stdout());
        name_print_for_shell(our_stdout(), stored.results.folder.text);
        fputc('\n', our_stdout());
    }
    analysis_close(&stored);
}
