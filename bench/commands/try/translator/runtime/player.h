/* Whoever is calling the user's function, and so decides what its loops and statements do. */
#ifndef RUNTIME_PLAYER_H
#define RUNTIME_PLAYER_H

#include "problem.h"

typedef struct {
    void (*run)(size_t loop, LoopLaunch *launch);
    /* Optional: host code is about to use what the pointer points into. */
    void (*use)(LoopUse use, const char *place, const void *pointer);
} Player;

/* Calls `play`, which calls the function. Returns NULL, or what was given to player_stop. */
const char *player_play(Player player, void (*play)(void));
/* Leaves the user's function at once. */
_Noreturn void player_stop(const char *cause);

#endif
