#include "job.h"

#include "core/sandbox/current_callback.h"
#include "support/memory.h"
#include "workloads/builtin.h"
#include "workloads/defaults.h"

static bool read_request(const Job *job, BeRequest *request, Error *error) {
    const BeWorkload *workload = &job->workload->base;
    const char *size = settings_get(&job->settings, "size");
    const char *dtype = settings_get(&job->settings, "dtype");
    request->size = job->input_count ? job->inputs[0]->rows : workload->usual_size;
    const char *wrong = size ? parse_count(size, &request->size) : NULL;
    if (wrong || request->size == 0)
        return FAIL(error, EXIT_USAGE, "--size %s: %s", size,
                    wrong ? wrong : "it must be at least 1");
    request->dtype = dtype ? dtype_named(dtype) : workload->usual_dtype;
    if (!(request->dtype & workload->dtypes))
        return FAIL(error, EXIT_USAGE, "--dtype %s: %s takes %s", dtype, workload->name,
                    dtype_list(workload->dtypes).text);
    return true;
}

bool host_needs(const BeProblem *problem, size_t buffer) {
    return !(problem->buffer_roles[buffer] & (BE_MODEL | BE_IN | BE_PER_ITEM));
}

static const char *mark_kept(const BeRequest *request, BeProblem *problem, CaseKey *key) {
    size_t choice = 0, kept = 0;
    RETURN_IF_FAILED(choice_option(request, "keep", keep_names, &choice));
    key->keep = (Keep)choice;
    if (key->keep == KEEP_NONE)
        return NULL;
    for (size_t buffer = 0; buffer < problem->buffer_count; buffer++) {
        unsigned *roles = &problem->buffer_roles[buffer];
        if (*roles & BE_MODEL || (key->keep == KEEP_ALL && !host_needs(problem, buffer))) {
            *roles |= ROLE_KEPT;
            kept++;
        }
    }
    return kept > 0 ? NULL : "--keep model: this workload has no model; --keep all keeps its data";
}

/* Adds a plug-in's options to its params if it did not, since cases are told apart by those. */
static void note_options(const Workload *workload, const BeRequest *request, BeProblem *problem) {
    for (size_t i = 0; i < request->option_count; i++) {
        const char *name = request->option_names[i];
        ShortString value = without_blanks(request->option_values[i]);
        if (workload_option_named(workload, name).name &&
            !setting_in(problem->params, name).text[0])
            APPEND(problem->params, " %s=%s", name, value.text);
    }
}

/* The params need room for the harness's settings too. What does not fit still tells cases apart.
 */
static void set_options(CaseKey *key, const char *options) {
    enum { MAX_BYTES = 180, HASH_BYTES = sizeof " hash=x12345678" };
    if (strlen(options) <= MAX_BYTES)
        APPEND(key->options, "%s", options);
    else
        APPEND(key->options, "%.*s hash=x%08x", MAX_BYTES - HASH_BYTES, options,
               (unsigned)memory_hash(options, strlen(options)));
}

static const char *describe(const Workload *workload, const BeRequest *request, BeProblem *problem,
                            CaseKey *key) {
    const char *name = workload->base.name;
    for (size_t i = 0; i < request->input_count; i++)
        if (!(request->inputs[i]->dtype & workload->known_dtypes))
            return refuse("%s is in %s, which came after the breakeven.h that %s was built against",
                          request->inputs[i]->name, dtype_of(request->inputs[i]->dtype)->name,
                          name);
    *problem = (BeProblem){
        .struct_bytes = sizeof *problem, .items = request->size, .dtype = request->dtype};
    ENTER_CALLBACK(&workload->base, describe, name);
    const char *refusal = workload->base.describe(request, problem);
    current_callback_leave();
    RETURN_IF_FAILED(refusal);
    const char *wrong = defaults_check_problem(&workload->base, problem);
    if (wrong) {
        LongString fault = {""}; /* a copy, since `wrong` may lie in refuse()'s own buffer */
        APPEND(fault.text, "%s", wrong);
        return refuse("the description of %s is refused: %s", name, fault.text);
    }
    if (workload->suite == SUITE_PLUG_IN)
        note_options(workload, request, problem);
    *key = (CaseKey){.dtype = problem->dtype, .size = problem->items};
    APPEND(key->workload, "%s", workload_shown_name(workload));
    set_options(key, problem->params + (problem->params[0] == ' '));
    RETURN_IF_FAILED(mark_kept(request, problem, key));
    if (be_option(request, "calls", NULL))
        RETURN_IF_FAILED(count_option(request, "calls", 1, (size_t)1 << 53, &key->calls));
    SET_TEXT(problem->params, "%s", key_params(key).text);
    /* A plug-in may have had an option of that name before the harness did. */
    size_t situation = SITUATION_HOT;
    if (!workload_option_named(workload, "situation").name)
        RETURN_IF_FAILED(choice_option(request, "situation", situation_names, &situation));
    key->situation = (Situation)situation;
    return NULL;
}

bool job_describe(const Job *job, BeProblem *problem, CaseKey *key, Error *error) {
    const char *names[MAX_SETTINGS], *values[MAX_SETTINGS];
    for (size_t i = 0; i < job->settings.count; i++) {
        names[i] = job->settings.names[i];
        values[i] = job->settings.values[i];
    }
    BeRequest request = {.struct_bytes = sizeof request,
                         .seed = job->seed,
                         .input_count = job->input_count,
                         .inputs = job->inputs,
                         .model = job->model,
                         .option_count = job->settings.count,
                         .option_names = names,
                         .option_values = values};
    if (!read_request(job, &request, error))
        return false;
    const char *wrong = describe(job->workload, &request, problem, key);
    return !wrong || FAIL(error, EXIT_USAGE, "%s", wrong);
}

const char *option_setting_size(const Workload *workload, const Settings *settings) {
    for (size_t i = 0; i < settings->count; i++)
        if (workload_option_named(workload, settings->names[i]).reshaping == OPTION_SETS_SIZE)
            return settings->names[i];
    return NULL;
}

bool job_check_input(const Job *job, const BeProblem *problem, Error *error) {
    const char *fault =
        job->input_count && job->workload->input_fault ? job->workload->input_fault(problem) : NULL;
    return !fault || FAIL(error, EXIT_USAGE, "the matrix in %s %s", job->inputs[0]->name, fault);
}
