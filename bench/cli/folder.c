#include "folder.h"

#include "core/analysis/model/performance_model.h"
#include "core/plan/resume.h"
#include "support/macros.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <sys/file.h>
#include <time.h>
#include <unistd.h>

Path folder_default_name(void) {
    char stamp[32] = "", host[64] = "";
    time_t now = time(NULL);
    struct tm parts;
    strftime(stamp, sizeof stamp, "%Y%m%d-%H%M%S", localtime_r(&now, &parts));
    gethostname(host, sizeof host - 1);
    host[strcspn(host, "./")] = '\0';
    Path folder = path_join("results", short_string("%s-%s", host, stamp).text);
    for (int number = 2; path_exists(folder.text); number++)
        folder = path_join("results", short_string("%s-%s-%d", host, stamp, number).text);
    return folder;
}

/* The lock goes when the process does, however it ends. Some network file systems have no locks,
 * and there the run goes ahead without one. */
static bool lock(const char *folder, Error *error) {
    int descriptor = open(folder, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0 || flock(descriptor, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK)
        return true;
    close(descriptor);
    return FAIL(error, EXIT_USAGE, "another breakeven is writing to %s", folder);
}

bool folder_claim(const char *folder, bool resume, bool resumable, Results *results,
                  Results *earlier, Error *error) {
    if (!folder_create(folder, error) || !lock(folder, error))
        return false;
    if (!results_exist(folder))
        return results_create(results, folder, error);
    if (!resume)
        return FAIL(error, EXIT_USAGE, "%s already holds results; give --out a new folder%s",
                    folder, resumable ? ", or --resume" : "");
    results->folder = path_join(folder, "");
    return results_read(earlier, folder, error) && resume_check_metadata(earlier, results, error);
}

Path folder_recorded(void) {
    return path_of_resource("data/machines/h200");
}

Path folder_recorded_in_full(void) {
    return path_of_resource("data/machines/h200/all");
}

/* Whether the first is the better source of estimates. One with the transfer microbenchmark is,
 * since one without knows only two ways of copying. Otherwise the later one is. */
static bool is_better_source(const Analysis *a, const Analysis *b) {
    return FIRST_ORDER(
               ORDER(a->model.link_microbenchmark != NULL, b->model.link_microbenchmark != NULL),
               strcmp(results_metadata(&a->results, "date"),
                      results_metadata(&b->results, "date"))) > 0;
}

static Path latest_folder(Path recorded) {
    Path latest = recorded;
    Analysis best = {0}, next;
    glob_t found;
    if (glob("results/*/", 0, NULL, &found) != 0)
        return latest;
    for (size_t i = 0; i < found.gl_pathc; i++) {
        if (!analysis_open(&next, found.gl_pathv[i], &(Error){0}))
            continue;
        bool is_first = !best.curves.curves;
        if (performance_model_applies(&next.model) &&
            (is_first || is_better_source(&next, &best))) {
            analysis_close(&best);
            best = next;
            latest = path_from(found.gl_pathv[i]);
        } else {
            analysis_close(&next);
        }
    }
    analysis_close(&best);
    globfree(&found);
    return latest;
}

bool folder_open_machine(const char *folder, Path recorded, Analysis *machine, Error *error) {
    Path latest;
    if (!folder) {
        latest = latest_folder(recorded);
        folder = latest.text;
    }
    if (!analysis_open(machine, folder, error))
        return false;
    if (performance_model_applies(&machine->model))
        return true;
    analysis_close(machine);
    return FAIL(error, EXIT_USAGE,
                "%s has no GPU's ceilings to estimate from; run `breakeven run` where there is a "
                "GPU, or leave --machine out",
                folder);
}
