/* A situation: calls follow each other at once, so the caches are warm and the threads awake. */
#include "situation.h"

TimedCall hot_timed_call(Runner *runner) {
    return runner_timed_call(runner);
}
