/* A situation: calls follow each other at once, so the caches are warm and the threads awake. */
#include "situation.h"

Subject hot_subject(Runner *runner) {
    return runner_subject(runner);
}
