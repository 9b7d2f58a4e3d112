#include "jobs.h"

#include "support/list.h"
#include "support/names.h"
#include "support/process.h"
#include "support/streams.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

static bool is_taken(const Batch *batch, const char *name) {
    for (size_t i = 0; i < batch->job_count; i++)
        if (same(batch->jobs[i].name.text, name))
            return true;
    return false;
}

bool batch_add(Batch *batch, BatchJob job, Error *error) {
    for (size_t i = 0; i < batch->job_count; i++)
        if (same(batch->jobs[i].label.text, job.label.text))
            return true;
    if (batch->job_count == MAX_JOBS)
        return FAIL(error, EXIT_USAGE, "more than the limit of %d types; name those you want",
                    MAX_JOBS);
    ShortString stem =
        short_string("%s%s", batch->cpu_only ? "cpu-" : "", name_for_files(job.label.text).text);
    job.name = stem;
    for (int number = 2; is_taken(batch, job.name.text); number++)
        job.name = short_string("%s-%d", stem.text, number);
    job.cpus = batch->cpus ? batch->cpus : job.cpus ? job.cpus : USUAL_CPUS;
    if (batch->memory_bytes > 0 || job.memory_bytes == 0)
        job.memory_bytes =
            batch->memory_bytes > 0 ? batch->memory_bytes : batch->usual_memory_bytes;
    if (batch->time_s > 0 || job.time_s == 0)
        job.time_s = batch->time_s > 0 ? batch->time_s : batch->usual_time_s;
    batch->jobs[batch->job_count++] = job;
    return true;
}

BatchOption batch_option(const Batch *batch, size_t index) {
    const char *text = batch->options[index] + strspn(batch->options[index], "-");
    const char *sign = strchr(text, '=');
    return (BatchOption){short_string("%.*s", (int)strcspn(text, " ="), text),
                         sign                ? sign + 1 + strspn(sign + 1, " ")
                         : strchr(text, ' ') ? ""
                                             : NULL};
}

bool batch_check_option(BatchOption option, const char *own, Error *error) {
    if (option.value && !*option.value)
        return FAIL(error, EXIT_USAGE, "--option %s: expected NAME=VALUE", option.name.text);
    for (ShortString name; list_take(&own, &name);)
        if (strncasecmp(name.text, option.name.text, strlen(option.name.text)) == 0)
            return FAIL(error, EXIT_USAGE,
                        "--option %s: the jobs set that themselves; `breakeven jobs --help` lists "
                        "what can be chosen",
                        name.text);
    return true;
}

bool batch_check_path(const char *path, const char *forbidden, Error *error) {
    for (const char *at = path; *at; at++) {
        bool unseen = iscntrl((unsigned char)*at) || same(at, " ");
        if (unseen || strchr(forbidden, *at))
            return FAIL(error, EXIT_USAGE, "the scheduler would misread the %s in the path %s",
                        unseen ? "control character or last space" : short_string("%c", *at).text,
                        path);
    }
    return true;
}

Path batch_job_path(const Batch *batch, const Scheduler *scheduler, const BatchJob *job) {
    return path_join(batch->folder.text,
                     short_string("%s.%s", job->name.text, scheduler->ending).text);
}

typedef struct {
    Path path;
    char *text;
    size_t bytes;
} Draft;

/* With no job, the wrapper. */
static bool draft_file(const Batch *batch, const Scheduler *scheduler, const BatchJob *job,
                       Draft *draft, Error *error) {
    FILE *out = open_memstream(&draft->text, &draft->bytes);
    if (!out)
        return FAIL_MEMORY(error);
    if (job) {
        draft->path = batch_job_path(batch, scheduler, job);
        scheduler->print_job(out, batch, job);
    } else {
        draft->path = path_join(batch->folder.text, scheduler->wrapper);
        scheduler->print_wrapper(out, batch);
    }
    return file_close(out, draft->path.text, error);
}

static bool check_absent_or_same(const Draft *draft, Error *error) {
    if (!path_exists(draft->path.text))
        return true;
    char *old = NULL;
    size_t bytes = 0;
    bool unchanged = file_bytes(draft->path.text) == draft->bytes &&
                     file_read(draft->path.text, draft->bytes, &old, &bytes, error) &&
                     same(old, draft->text);
    free(old);
    return unchanged || FAIL(error, EXIT_USAGE,
                             "%s is there already, and differs; remove it, or give --out a new "
                             "folder",
                             draft->path.text);
}

/* Half a file would stand in the way of the next attempt, so none is left. */
static bool save(const Draft *draft, Error *error) {
    const char *path = draft->path.text;
    if (path_exists(path))
        return true;
    mode_t mode = starts_with(draft->text, "#!") ? 0777 : 0666;
    int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    FILE *file = descriptor < 0 ? NULL : fdopen(descriptor, "w");
    if (!file)
        return FAIL(error, EXIT_FAILED, "cannot write %s: %s", path, strerror(errno));
    fputs(draft->text, file);
    if (file_close(file, path, error))
        return true;
    remove(path);
    return false;
}

static bool for_each_file(const Batch *batch, const Scheduler *scheduler,
                          bool (*act)(const Draft *, Error *), Error *error) {
    bool done = true;
    for (size_t i = 0; done && i < batch->job_count + (scheduler->wrapper != NULL); i++) {
        Draft draft = {0};
        const BatchJob *job = i < batch->job_count ? &batch->jobs[i] : NULL;
        done = draft_file(batch, scheduler, job, &draft, error) && act(&draft, error);
        free(draft.text);
    }
    return done;
}

bool batch_write(const Batch *batch, const Scheduler *scheduler, Error *error) {
    return for_each_file(batch, scheduler, check_absent_or_same, error) &&
           folder_create(path_join(batch->folder.text, "results").text, error) &&
           for_each_file(batch, scheduler, save, error);
}

bool batch_submit(const Batch *batch, const Scheduler *scheduler, size_t *submitted, Error *error) {
    *submitted = 0;
    for (const BatchJob *job = batch->jobs; job < batch->jobs + batch->job_count; job++) {
        Path path = batch_job_path(batch, scheduler, job);
        const char *command[] = {scheduler->submitter, path.text, NULL};
        ProcessEnd outcome = process_run(command, our_stdout(), error);
        if (outcome == PROCESS_ABSENT)
            return FAIL_WITHIN(error, "the jobs are written, but not submitted");
        if (outcome == PROCESS_FAILED)
            text_print_wrapped(stderr, short_string("%s: ", job->name.text).text, error->message);
        *submitted += outcome == PROCESS_DONE;
    }
    return *submitted == batch->job_count ||
           FAIL(error, EXIT_FAILED, "%s refused %zu of the %zu jobs", scheduler->submitter,
                batch->job_count - *submitted, batch->job_count);
}
