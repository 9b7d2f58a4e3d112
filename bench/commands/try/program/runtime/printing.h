/* Prints what a region has handed over. device/printing.h says in what form. */
#ifndef TRY_PROGRAM_RUNTIME_PRINTING_H
#define TRY_PROGRAM_RUNTIME_PRINTING_H

#include "../device/printing.h"
#include "region_call.h"

/* While a region's run is only being repeated, nothing is printed. */
extern bool be_is_muted;

/* The words of any number of calls. Any thread may call it. */
void be_print_words(const uint64_t *words, size_t count);

/* For a kernel to print into; it is made for the first that may. The second empties it. */
PrintRoom *be_print_room(const RegionCall *call);
void be_print_from_room(void);

#endif
