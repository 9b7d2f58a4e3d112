/* A situation: serial code has worked for a while and then written the inputs. So the other threads
 * and the GPU have gone to sleep, and the inputs are in one core's cache. */
#include "situation.h"

#include "caches.h"
#include "support/clock.h"

/* A model stays as it is from call to call, and so does whatever is kept on the GPU. */
static void write_inputs(const Runner *runner) {
    const Instance *instance = runner->instance;
    void *buffers[BE_MAX_BUFFERS] = {NULL};
    instance_buffers(instance, runner->managed ? runner->managed : instance->host,
                     runner_next_set(runner), buffers);
    for (size_t buffer = 0; buffer < instance->problem.buffer_count; buffer++)
        if ((instance->problem.buffer_roles[buffer] & (BE_IN | BE_MODEL | ROLE_KEPT)) == BE_IN)
            caches_rewrite(buffers[buffer], be_buffer_bytes(&instance->problem, buffer));
}

static const char *do_other_work(void *context) {
    Runner *runner = context;
    RETURN_IF_FAILED(runner_restore(runner));
    clock_spin(OTHER_WORK_S);
    write_inputs(runner);
    return NULL;
}

TimedCall occasional_timed_call(Runner *runner) {
    TimedCall timed = runner_timed_call(runner);
    timed.prepare = do_other_work;
    timed.skips_warm_up = true;
    return timed;
}
