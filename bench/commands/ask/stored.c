#include "stored.h"

#include "cli/folder.h"
#include "cli/input_flags.h"
#include "cli/session.h"
#include "lookup.h"
#include "report/answer/answer.h"
#include "support/macros.h"
#include "support/names.h"
#include "support/quantity.h"
#include "support/streams.h"

static Lookup lookup;

typedef struct {
    Job job;
    CaseKey key;
} KeyedJob;

typedef struct {
    KeyedJob given;
    KeyedJob by_edge; /* the same case given by --size, if its extents are equal; or 0 */
} AskedCase;

static bool has_equal_extents(const char *shape, size_t edge) {
    size_t extents[3], count = 0;
    bool equal = !parse_extents(shape, extents, COUNT_OF(extents), &count);
    for (size_t i = 0; equal && i < count; i++)
        equal = extents[i] == edge;
    return equal;
}

static bool find_key_by_edge(AskedCase *asked, Error *error) {
    Job job = asked->given.job;
    const CaseKey *key = &asked->given.key;
    const char *name = option_setting_size(job.workload, &job.settings);
    if (!name || !has_equal_extents(settings_get(&job.settings, name), key->size))
        return true;
    ShortString shape = short_string("%s", name);
    settings_remove(&job.settings, shape.text);
    settings_set(&job.settings, "size", short_string("%zu", key->size).text);
    for (size_t i = 0; workload_option(job.workload, i).name; i++) {
        Option option = workload_option(job.workload, i);
        if (option.yields_to && same(option.yields_to, shape.text))
            settings_set(&job.settings, option.name, key_option(key, option.name).text);
    }
    asked->by_edge.job = job;
    return key_of_job(&job, &asked->by_edge.key, error);
}

static bool read_case(const Request *request, AskedCase *asked, Error *error) {
    static Registry registry;
    const Workload *workload = NULL;
    registry_start(&registry);
    if (!choose_one_workload(&registry, request, &workload, error))
        return false;
    *asked = (AskedCase){.given.job = sweeps_job(&(Sweeps){0}, request, workload)};
    return key_of_job(&asked->given.job, &asked->given.key, error) &&
           find_key_by_edge(asked, error);
}

static bool look_up_as(const Analysis *stored, const KeyedJob *form, size_t threads, Error *error) {
    Answer *answer = &lookup.answer;
    if (!lookup_answer(stored, form->job.workload, form->key, threads, &lookup, error))
        return false;
    answer->work_grows_like_bytes =
        work_grows_like_bytes(&form->job, answer->curve->axis, answer->point->position);
    return true;
}

static bool look_up(const Analysis *stored, const AskedCase *asked, size_t threads, Error *error) {
    return look_up_as(stored, &asked->given, threads, error) ||
           (asked->by_edge.key.size > 0 && look_up_as(stored, &asked->by_edge, threads, error));
}

static bool names_own_data(const Request *request) {
    return request->inputs.count > 0 || request->model;
}

bool needs_measuring(const AskOptions *options) {
    const Request *request = &options->request;
    const MachineChoices *here = &request->machine;
    return names_own_data(request) || options->save_output || options->output.out || here->isa ||
           here->blas || here->device || here->cpu_only || here->require_gpu;
}

bool answer_from_stored(const AskOptions *options, Error *error) {
    const Request *request = &options->request;
    AskedCase asked;
    Analysis stored;
    if (!input_flags_check(request, error) || !read_case(request, &asked, error) ||
        !analysis_open(&stored, options->output.recorded, error))
        return false;
    const Answer *answer = &lookup.answer;
    bool answered = look_up(&stored, &asked, (size_t)request->machine.threads, error) &&
                    (!request->sweep || same(request->sweep, answer->curve->axis) ||
                     FAIL(error, EXIT_USAGE, "--sweep %.80s: the stored sweep is along %s",
                          request->sweep, answer->curve->axis)) &&
                    print_answer(our_stdout(), answer,
                                 request->sweep || answer->is_interpolated || answer->threads,
                                 answer_lists_empty(), options->output.format, error);
    analysis_close(&stored);
    return answered;
}

static bool offer_from(const char *folder, const AskedCase *asked) {
    Analysis stored;
    Error ignored;
    if (!folder_open_machine(folder, folder_recorded(), &stored, &ignored))
        return false;
    bool has_it = look_up(&stored, asked, 0, &ignored);
    if (has_it) {
        fputs("\n==== ANOTHER MACHINE's answer ====\n\n", our_stdout());
        print_answer_in_brief(our_stdout(), &lookup.answer);
        fputs("For all of it, add --machine ", our_stdout());
        name_print_for_shell(our_stdout(), stored.results.folder.text);
        fputc('\n', our_stdout());
    }
    analysis_close(&stored);
    return has_it;
}

void offer_stored_answer(const Request *request) {
    AskedCase asked;
    if (!names_own_data(request) && read_case(request, &asked, &(Error){0}) &&
        !offer_from(NULL, &asked))
        offer_from(folder_recorded_in_full().text, &asked);
}
