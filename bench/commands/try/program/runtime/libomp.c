#include "libomp.h"

#include "region_call.h"

void be_run_on_cpu(const RegionCall *call) {
    fork_team(call->region->run, call->arguments, call->team);
}

/* NOLINTBEGIN(*-reserved-identifier,cert-dcl*) */
/* clang 19 calls it, and older libomps lack it. It only tells debugging tools of a loop's end. */
__attribute__((weak)) void __kmpc_dispatch_deinit(const SourcePlace *place, int32_t thread) {
    (void)place, (void)thread;
}
/* NOLINTEND(*-reserved-identifier,cert-dcl*) */
