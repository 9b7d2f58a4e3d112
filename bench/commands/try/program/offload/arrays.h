/* Which array an access is in, as far as the text shows. */
#ifndef TRY_PROGRAM_OFFLOAD_ARRAYS_H
#define TRY_PROGRAM_OFFLOAD_ARRAYS_H

#include "ir.h"

/* The address that an instruction writes to; NULL if it writes nothing. */
Value written_by(Value instruction);
/* The same, or else the address that it loads from. */
Value accessed_by(Value instruction);
/* To anything but a private array. */
bool writes_shared_memory(Value instruction);
/* The address that it reads, which for a copy of memory is the source; or NULL. */
Value read_by(Value instruction);
/* Of a load, a store or an atomic update: what it loads, or what it is given to store. */
Value value_accessed(Value access);
/* How much an access reads or writes, as a 64-bit value. */
Value build_bytes_accessed(Value access);
bool is_atomic_update(Value instruction);
/* A load or a store that is neither volatile nor atomic. */
bool is_plain_access(Value instruction);
bool is_private_array(Value base);

/* What its last step adds to a pointer, if that is a constant; otherwise 0. */
int64_t field_offset_of(Value pointer);
/* Whether both pointers are reached in the same way, as `grid->u[i]` and `grid->u[j]` are. */
bool is_same_array(Value a, Value b);
/* Its position in a list that has one pointer into each array. It is added if need be. */
size_t array_number(Values *arrays, Value pointer);
/* Tells LLVM that these loads and stores overlap only where they are in the same array. */
void arrays_declare_apart(Values instructions);

#endif
