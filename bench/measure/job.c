#include "job.h"

#include "schedule.h"
#include "workloads/builtin.h"
#include "workloads/defaults.h"

static bool read_request(const Job *job, BeRequest *request, Error *error) {
    const BeWorkload *workload = job->workload;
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

/* With "all", a small result that belongs to no item, such as a dot product, is still read back:
 * the host would need it to go on. */
static const char *mark_kept(const BeRequest *request, BeProblem *problem) {
    static const char *const choices[] = {"none", "model", "all", NULL};
    size_t choice = 0, kept = 0;
    const char *wrong = choice_option(request, "keep", choices, &choice);
    if (wrong || choice == 0)
        return wrong;
    for (size_t buffer = 0; buffer < problem->buffer_count; buffer++) {
        unsigned *roles = &problem->buffer_roles[buffer];
        if (*roles & BE_MODEL || (choice == 2 && *roles & (BE_IN | BE_PER_ITEM))) {
            *roles |= ROLE_KEPT;
            kept++;
        }
    }
    APPEND(problem->params, " keep=%s", choices[choice]);
    return kept > 0 ? NULL : "--keep model: this workload has no model; --keep all keeps its data";
}

static const char *note_calls(const BeRequest *request, BeProblem *problem) {
    size_t calls = 1;
    const char *wrong = count_option(request, "calls", 1, (size_t)1 << 53, &calls);
    if (be_option(request, "calls", NULL))
        APPEND(problem->params, " calls=%zu", calls);
    return wrong;
}

/* Cases are told apart by their params, and a plug-in need not think of that. */
static void note_options(const BeWorkload *workload, const BeRequest *request, BeProblem *problem) {
    for (size_t i = 0; i < request->option_count; i++) {
        const char *name = request->option_names[i];
        Short value = without_blanks(request->option_values[i]);
        if (workload_takes(workload, name) && !setting_in(problem->params, name).text[0])
            APPEND(problem->params, " %s=%s", name, value.text);
    }
}

static bool describe(const BeWorkload *workload, const BeRequest *request, BeProblem *problem,
                     Error *error) {
    *problem = (BeProblem){
        .struct_bytes = sizeof *problem, .items = request->size, .dtype = request->dtype};
    const char *wrong = workload->describe(request, problem);
    if (wrong)
        return FAIL(error, EXIT_USAGE, "%s", wrong);
    wrong = defaults_check_problem(workload, problem);
    if (wrong)
        return FAIL(error, EXIT_USAGE, "the description of %s is refused: %s", workload->name,
                    wrong);
    if (!builtin_has_workload(workload->name))
        note_options(workload, request, problem);
    BeProblem own = *problem;
    SET_TEXT(problem->params, "dtype=%s%s%.180s", dtype_of(problem->dtype)->name,
             own.params[0] && own.params[0] != ' ' ? " " : "", own.params);
    wrong = mark_kept(request, problem);
    wrong = wrong ? wrong : note_calls(request, problem);
    return !wrong || FAIL(error, EXIT_USAGE, "%s", wrong);
}

bool job_describe(const Job *job, BeProblem *problem, Error *error) {
    const char *names[MOST_SETTINGS], *values[MOST_SETTINGS];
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
    return read_request(job, &request, error) && describe(job->workload, &request, problem, error);
}
