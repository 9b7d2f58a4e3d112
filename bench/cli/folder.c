#include "folder.h"

#include "plan/recall.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <time.h>
#include <unistd.h>

Path folder_make_up(void) {
    char stamp[32] = "", host[64] = "";
    time_t now = time(NULL);
    struct tm parts;
    strftime(stamp, sizeof stamp, "%Y%m%d-%H%M%S", localtime_r(&now, &parts));
    gethostname(host, sizeof host - 1);
    host[strcspn(host, "./")] = '\0';
    Path folder = path_join("results", short_text("%s-%s", host, stamp).text);
    for (int number = 2; path_exists(folder.text); number++)
        folder = path_join("results", short_text("%s-%s-%d", host, stamp, number).text);
    return folder;
}

/* The lock goes when the process does, however it ends. Some network file systems have no locks,
 * and there the run goes ahead without one. */
static bool lock(const char *folder, Error *error) {
    int descriptor = open(folder, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0 || flock(descriptor, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK)
        return true;
    close(descriptor);
    return fail(error, EXIT_USAGE, "another breakeven is writing to %s", folder);
}

bool folder_claim(const char *folder, bool resume, bool resumable, Results *results,
                  Results *earlier, Error *error) {
    if (!folder_create(folder, error) || !lock(folder, error))
        return false;
    if (!results_exist(folder))
        return results_create(results, folder, error);
    if (!resume)
        return fail(error, EXIT_USAGE, "%s already holds results; give --out a new folder%s",
                    folder, resumable ? ", or --resume" : "");
    results->folder = path_join(folder, "");
    return results_read(earlier, folder, error) && recall_check_facts(earlier, results, error);
}
