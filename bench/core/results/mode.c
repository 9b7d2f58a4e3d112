#include "mode.h"

#include <stddef.h>

enum { COPIED = ON_GPU | MOVES_DATA };

const ModeInfo modes[MODE_SLOTS] = {
    [MODE_HOST] = {"host", "CPU", 0, MODE_HOST},
    [MODE_PAGEABLE] = {"pageable", "plain copies",
                       COPIED | FROM_MALLOC | BASIC | USUAL | IN_HEADLINE, MODE_PAGEABLE},
    [MODE_STAGED] = {"staged", "staged",
                     COPIED | FROM_MALLOC | STAGES | SLICES | USUAL | IN_HEADLINE, MODE_STAGED},
    [MODE_PINNED] = {"pinned", "pinned", COPIED | PINS_HOST | BASIC | USUAL, MODE_PINNED},
    [MODE_OVERLAPPED] = {"overlapped", "overlapped", COPIED | PINS_HOST | SLICES, MODE_PINNED},
    [MODE_MANAGED] = {"managed", "managed", COPIED | PAGES, MODE_MANAGED},
    [MODE_RESIDENT] = {"resident", "kept on the GPU", ON_GPU | USUAL | IN_HEADLINE, MODE_RESIDENT},
    [MODE_QUEUED] = {"queued", "queued", ON_GPU | QUEUES, MODE_QUEUED},
    [MODE_TUNED] = {NULL, "tuned copies", COPIED | FROM_MALLOC, MODE_TUNED},
};

const Mode headline_modes[] = {MODE_PAGEABLE, MODE_TUNED, MODE_RESIDENT, MODE_HOST};
