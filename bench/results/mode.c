#include "mode.h"

enum { COPIED = ON_GPU | MOVES_DATA };

const ModeInfo modes[MODE_COUNT + 1] = {
    [MODE_HOST] = {"host", "CPU", 0, MODE_HOST},
    [MODE_PAGEABLE] = {"pageable", "ordinary memory",
                       COPIED | FROM_MALLOC | BASIC | HEADLINE | EVERY_SITUATION, MODE_PAGEABLE},
    [MODE_STAGED] = {"staged", "staged",
                     COPIED | FROM_MALLOC | STAGES | SLICES | HEADLINE | EVERY_SITUATION,
                     MODE_STAGED},
    [MODE_PINNED] = {"pinned", "pinned", COPIED | PINS_HOST | BASIC | HEADLINE, MODE_PINNED},
    [MODE_OVERLAPPED] = {"overlapped", "overlapped", COPIED | PINS_HOST | SLICES, MODE_PINNED},
    [MODE_MANAGED] = {"managed", "managed", COPIED | PAGES, MODE_MANAGED},
    [MODE_RESIDENT] = {"resident", "resident", ON_GPU | HEADLINE | EVERY_SITUATION, MODE_RESIDENT},
    [MODE_QUEUED] = {"queued", "queued", ON_GPU | QUEUES, MODE_QUEUED},
};
