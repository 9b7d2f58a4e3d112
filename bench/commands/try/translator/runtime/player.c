#include "player.h"

#include <setjmp.h>

static Player present;
static jmp_buf way_out;
static const char *cause_of_stop;

void loop_run(size_t loop, LoopLaunch *launch) {
    present.run(loop, launch);
}

void loop_use(LoopUse use, const char *place, const void *pointer) {
    if (present.use)
        present.use(use, place, pointer);
}

const char *player_play(Player player, void (*play)(void)) {
    present = player;
    if (setjmp(way_out) != 0)
        return cause_of_stop;
    play();
    return NULL;
}

void player_stop(const char *cause) {
    cause_of_stop = cause;
    longjmp(way_out, 1);
}
