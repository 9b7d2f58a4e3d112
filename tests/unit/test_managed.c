/* Before a call in the mode `managed`, every thread writes its share of the pages. */
#include "expect.h"
#include "fakes/fake_device.h"

#include "core/plan/plan.h"
#include "setting_up.h"
#include "support/clock.h"

#include <omp.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

static Machine machine;
static size_t page_bytes, pages_written[2]; /* by each thread */

static void count_write(int number, siginfo_t *fault, void *context) {
    (void)number, (void)context;
    char *address = fault->si_addr;
    pages_written[omp_get_thread_num()]++;
    mprotect(address - (uintptr_t)address % page_bytes, page_bytes, PROT_READ | PROT_WRITE);
}

static void each_thread_writes_its_share(void) {
    ProblemData data;
    Runner runner;
    open_problem_data(&data, &machine, "toy", "size=2000000", NULL);
    Case what = case_of(&machine, &data, "tuned", MODE_MANAGED);
    need(runner_open(&runner, &machine, &data, what, usual_chunking));

    size_t pages = data.instance.block_bytes / page_bytes - 1;
    char *first = runner.managed + page_bytes - (uintptr_t)runner.managed % page_bytes;
    struct sigaction counting = {.sa_sigaction = count_write, .sa_flags = SA_SIGINFO}, before;
    sigaction(SIGSEGV, &counting, &before);
    need(mprotect(first, pages * page_bytes, PROT_READ) == 0);
    EXPECT(runner_restore(&runner) == NULL);
    mprotect(first, pages * page_bytes, PROT_READ | PROT_WRITE);
    sigaction(SIGSEGV, &before, NULL);

    EXPECT(pages_written[0] + pages_written[1] >= pages);
    EXPECT_NEAR((double)pages_written[0], (double)pages / 2, 0.05);
    EXPECT_NEAR((double)pages_written[1], (double)pages / 2, 0.05);
    runner_close(&runner);
    problem_data_close(&data);
}

static void a_run_gives_the_mode_all_threads(void) {
    Results results = {0};
    Run run = {.machine = &machine,
               .results = &results,
               .start_s = clock_now_s(),
               .preset = preset_of(PRESET_QUICK, true)};
    Sweep sweep = {.job = {.seed = 1, .registry = &machine.registry}, .first = 1};
    run.preset.ceilings.max_bytes = 0;
    settings_read(&sweep.job.settings, "size=1000");
    need(registry_find(&machine.registry, "toy", &sweep.job.workload, &error) &&
         plan_run(&run, &sweep, 1, &error));

    const Timing *timings = results.rows[TABLE_TIMINGS];
    size_t managed = 0;
    for (size_t i = 0; i < results.counts[TABLE_TIMINGS]; i++) {
        if (timings[i].key.mode == MODE_MANAGED) {
            EXPECT(timings[i].status == STATUS_OK && timings[i].key.threads == 2);
            managed++;
        }
    }
    EXPECT(managed > 0);
    results_free(&results);
}

int main(void) {
    page_bytes = (size_t)sysconf(_SC_PAGESIZE);
    fake_reset(1);
    open_machine(&machine, false);
    each_thread_writes_its_share();
    a_run_gives_the_mode_all_threads();
    machine_close(&machine);
    return conclude();
}
