#include "stored.h"

#include "cli/folder.h"
#include "cli/input_flags.h"
#include "cli/session.h"
#include "lookup.h"
#include "support/macros.h"
#include "support/names.h"
#include "support/quantity.h"
#include "support/streams.h"

#include <math.h>

/* A case as it was given; and as --size would give it, if its extents are equal. */
typedef struct {
    const Workload *workload;
    Job job; /* with no workload for a case of the user's own data */
    WantedCase forms[2];
    size_t form_count;
} AskedCase;

typedef struct {
    Analysis stored;
    NearestCase nearest;
    const WantedCase *wanted;
} Source;

static Lookup lookup;

static bool add_form(AskedCase *asked, const Job *job, Error *error) {
    Instance instance;
    bool is_described = instance_describe(&instance, job, error);
    if (is_described)
        asked->forms[asked->form_count++] = (WantedCase){
            .key = instance.key,
            .work = instance.problem.work,
            .bytes = instance_bytes(&instance, BE_IN, 0) + instance_bytes(&instance, BE_OUT, 0)};
    instance_close(&instance);
    asked->job = *job;
    return is_described;
}

static bool has_equal_extents(const char *shape, size_t edge) {
    size_t extents[3], count = 0;
    bool equal = !parse_extents(shape, extents, COUNT_OF(extents), &count);
    for (size_t i = 0; equal && i < count; i++)
        equal = extents[i] == edge;
    return equal;
}

static bool add_form_by_edge(AskedCase *asked, Error *error) {
    Job job = asked->job;
    const CaseKey *key = &asked->forms[0].key;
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
    return add_form(asked, &job, error);
}

static bool read_case(const Request *request, AskedCase *asked, Error *error) {
    static Registry registry;
    *asked = (AskedCase){0};
    registry_start(&registry);
    if (!choose_one_workload(&registry, request, &asked->workload, error))
        return false;
    Job job = sweeps_job(&(Sweeps){0}, request, asked->workload);
    return add_form(asked, &job, error) && add_form_by_edge(asked, error);
}

/* Takes `stored` in place of the source's, if it has a nearer case. The other is closed. */
static void take_if_nearer(Source *source, Analysis *stored, const AskedCase *asked) {
    bool is_taken = false;
    for (size_t i = 0; i < asked->form_count; i++) {
        NearestCase nearest = nearest_case(stored, &asked->forms[i]);
        if (nearest.curve && (!source->wanted || nearest.distance < source->nearest.distance)) {
            source->nearest = nearest;
            source->wanted = &asked->forms[i];
            is_taken = true;
        }
    }
    analysis_close(is_taken ? &source->stored : stored);
    if (is_taken)
        source->stored = *stored;
}

static void try_run_of_every_suite(Source *source, const AskedCase *asked) {
    Analysis stored;
    if (analysis_open(&stored, folder_recorded_in_full().text, &(Error){0}))
        take_if_nearer(source, &stored, asked);
}

static const Answer *look_up(const Source *source, const AskedCase *asked) {
    Answer *answer = &lookup.answer;
    lookup_answer(&source->stored, asked->workload, source->wanted, source->nearest, &lookup);
    answer->work_grows_like_bytes =
        asked->job.workload && lookup.work_ratio == 1 &&
        work_grows_like_bytes(&asked->job, answer->curve->axis, answer->point->position);
    return answer;
}

static CaseScale scale_of(const Source *source, const AskedCase *asked) {
    return case_scale(asked->workload, &source->wanted->key, 1 / lookup.work_ratio,
                      1 / lookup.bytes_ratio);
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

static bool print_stored(const AskOptions *options, const Source *source, const AskedCase *asked,
                         Error *error) {
    const Answer *answer = look_up(source, asked);
    bool has_port = options->times.gpu_s > 0;
    if (has_port && options->output.format == FORMAT_TABLE) {
        print_answer_in_brief(our_stdout(), answer);
        return diagnosis_print(our_stdout(), answer, scale_of(source, asked), options->times,
                               error);
    }
    AnswerLists lists = answer_lists_empty();
    if (has_port)
        diagnosis_fill(&lists, answer, scale_of(source, asked), options->times);
    return print_answer(our_stdout(), answer,
                        options->request.sweep || answer->is_interpolated || answer->threads, lists,
                        options->output.format, error);
}

bool answer_from_stored(const AskOptions *options, Error *error) {
    const Request *request = &options->request;
    const char *folder = options->output.recorded;
    AskedCase asked;
    Analysis stored;
    Source source = {0};
    if (!input_flags_check(request, error) || !read_case(request, &asked, error) ||
        !analysis_open(&stored, folder, error))
        return false;
    for (size_t i = 0; i < asked.form_count; i++)
        asked.forms[i].threads = (size_t)request->machine.threads;
    take_if_nearer(&source, &stored, &asked);
    if (!source.wanted) {
        try_run_of_every_suite(&source, &asked);
        nearest_note(&source.nearest, 0,
                     "on ANOTHER MACHINE, as that folder has no GPU times of this workload");
    }
    if (!source.wanted)
        return FAIL(error, EXIT_USAGE,
                    "%.200s has not measured both sides of %s; leave --machine out to measure here",
                    folder, asked.forms[0].key.workload);
    const char *axis = source.nearest.curve->axis;
    if (request->sweep && !same(request->sweep, axis))
        nearest_note(&source.nearest, 0,
                     short_string("a sweep along %s in place of %.24s", axis, request->sweep).text);
    bool printed = print_stored(options, &source, &asked, error);
    analysis_close(&source.stored);
    return printed;
}

static AskedCase case_measured(const Answer *here) {
    const Timing *timing = here->cpu->timing;
    WantedCase wanted = {timing->key, 0, timing->work, timing->bytes_in + timing->bytes_out};
    wanted.key.calls = here->calls > 0 ? (size_t)here->calls : 0;
    return (AskedCase){.workload = here->workload, .forms = {wanted}, .form_count = 1};
}

static bool print_offer(const AskOptions *options, const Source *source, const AskedCase *asked,
                        Error *error) {
    FILE *out = our_stdout();
    const Answer *answer = look_up(source, asked);
    fputs("\n==== ANOTHER MACHINE's answer ====\n\n", out);
    print_answer_in_brief(out, answer);
    if (options->times.gpu_s > 0)
        return diagnosis_print(out, answer, scale_of(source, asked), options->times, error);
    if (!names_own_data(&options->request)) {
        fputs("For all of it, add --machine ", out);
        name_print_for_shell(out, source->stored.results.folder.text);
        fputc('\n', out);
    }
    return true;
}

bool offer_stored_answer(const AskOptions *options, const Answer *here, AnswerLists *lists,
                         Error *error) {
    AskedCase asked;
    Analysis stored;
    Source source = {0};
    if (names_own_data(&options->request) || !read_case(&options->request, &asked, &(Error){0}))
        asked = case_measured(here);
    if (folder_open_machine(NULL, folder_recorded(), &stored, &(Error){0}))
        take_if_nearer(&source, &stored, &asked);
    if (!source.wanted || source.nearest.distance > 0)
        try_run_of_every_suite(&source, &asked);
    if (source.wanted && lists) {
        const Answer *answer = look_up(&source, &asked);
        diagnosis_fill(lists, answer, scale_of(&source, &asked), options->times);
    }
    bool done = !source.wanted || lists || print_offer(options, &source, &asked, error);
    analysis_close(&source.stored);
    return done;
}
