#include "cupy_import.h"

#include "commands/watch/packages.h"
#include "support/process.h"

#include <math.h>
#include <stdlib.h>

/* Its first lines keep a cupy.py in the user's folder from running, and end an import that hangs.
 * It starts with the signals blocked, as `watch` has them. NumPy's import is in the program's own
 * time already. */
static const char script[] = "import sys\n"
                             "sys.path[:] = filter(None, sys.path)\n"
                             "import importlib.util, signal, time\n"
                             "signal.pthread_sigmask(signal.SIG_SETMASK, [])\n"
                             "signal.alarm(20)\n"
                             "if importlib.util.find_spec('cupy'):\n"
                             "    import numpy\n"
                             "    start = time.perf_counter()\n"
                             "    import cupy\n"
                             "    print(time.perf_counter() - start)\n";

static bool uses_numpy(const Recording *recording) {
    for (const Site *site = recording->sites; site < recording->sites + recording->count; site++)
        if (site->by_numpy || site_package(site)->route == ROUTE_CUPY)
            return true;
    return false;
}

/* Such as python3.12. Any other program must not run a second time. */
static bool is_python(const char *path) {
    const char *name = path_last_name(path);
    const char *version = starts_with(name, "python") ? name + strlen("python") : NULL;
    return version && !version[strspn(version, "0123456789.")];
}

/* NaN if it failed. */
static double time_once(const char *interpreter) {
    char line[64] = "";
    FILE *printed = tmpfile();
    if (!printed)
        return NAN;
    Process process =
        process_start((const char *[]){interpreter, "-B", "-c", script, NULL}, ".", printed);
    process.is_muted = true;
    bool is_done = process_wait(process, &(Error){0}) == PROCESS_DONE;
    rewind(printed);
    double seconds = is_done && fgets(line, sizeof line, printed) ? strtod(line, NULL) : 0;
    fclose(printed);
    return seconds > 0 ? seconds : NAN;
}

/* The first time, its files may have to come from the disk. */
void cupy_import_time(const char *interpreter, Recording *recording) {
    if (!is_python(interpreter) || !uses_numpy(recording))
        return;
    double first_s = time_once(interpreter);
    if (!isnan(first_s))
        recording->program.cupy_import_s = fmin(first_s, time_once(interpreter));
}
