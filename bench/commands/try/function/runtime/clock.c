/* The engine's clock. Unlike a whole program, a function is told the true time too. */
#include "support/clock.h"
#include "commands/try/program/runtime/clocks.h"

double be_now_s(void) {
    return system_clock_s();
}
