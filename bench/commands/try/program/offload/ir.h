/* Conveniences over LLVM's C API.
 *
 * This folder is a program of its own, which `try` builds against the LLVM that it finds. It runs
 * for seconds, so it frees nothing, and it ends at the first error. */
#ifndef TRY_PROGRAM_OFFLOAD_IR_H
#define TRY_PROGRAM_OFFLOAD_IR_H

#include <llvm-c/Core.h>
#include <llvm-c/TargetMachine.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

typedef LLVMValueRef Value;
typedef LLVMTypeRef Type;
typedef LLVMModuleRef Module;
typedef LLVMBasicBlockRef Block;

extern LLVMContextRef context;
extern LLVMBuilderRef builder;
extern Type void_type, bool_type, i8_type, i32_type, i64_type, pointer_type;

void ir_start(void);
_Noreturn void die(const char *format, ...) __attribute__((format(printf, 1, 2)));
char *format_text(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* Makes room for one more zeroed element in an array that only this function has grown. */
void *grow(void *array, size_t count, size_t element_bytes);
#define ADD_TO(array, count) ((array) = grow(array, count, sizeof *(array)), &(array)[(count)++])

bool starts_with(const char *text, const char *start);
/* The list has a blank before and after each word. */
bool is_listed(const char *word, const char *list);

/* Lists are copies, so the IR may change while one is walked. */
typedef struct {
    Value *items;
    size_t count;
} Values;

#define FOR_EACH(value, list)                                                                      \
    for (Values rest_of_##value = (list); rest_of_##value.count > 0; rest_of_##value.count = 0)    \
        for (Value value = NULL;                                                                   \
             rest_of_##value.count > 0 && ((value) = *rest_of_##value.items++);                    \
             rest_of_##value.count--)

void values_add(Values *list, Value value);
bool values_have(Values list, Value value);

typedef struct {
    Values keys, values;
} ValueMap;

void map_add(ValueMap *map, Value key, Value value);
/* NULL if it lacks the key. */
Value *map_find(ValueMap map, Value key);

Values functions_of(Module module);
Values defined_functions_of(Module module);
Values globals_of(Module module);
Values instructions_of(Value function);
Values users_of(Value value);
Values arguments_of(Value call);
Values calls_in(Value function, const char *callee);
/* The block's first call of any function in a list for is_listed, or NULL. */
Value call_in_block(Block block, const char *callees);
/* Adds the function, if it is defined, and all those that it calls by name. */
void add_with_callees(Values *functions, Value function);

const char *name_of(Value value);
void set_name(Value value, const char *name);
bool is_call(Value instruction);
/* Empty unless it is a call of a function by name. */
const char *callee_name(Value instruction);
Value function_of(Value instruction);
Module module_of(Value instruction);
int64_t bytes_of(Module module, Type type);
/* Of float or double, or a vector of those; otherwise 0. */
unsigned real_bits(Type type);
/* What a pointer points into, seen through address arithmetic. */
Value base_of(Value pointer);
/* False if the offset is not a constant. */
bool constant_offset_of(Value address_arithmetic, int64_t *offset);
bool is_lifetime_marker(Value instruction);
bool is_multiply_add(Value instruction);
/* Of its operands, without the function that it calls. */
unsigned input_count(Value instruction);

Value i32_constant(int64_t value);
Value i64_constant(int64_t value);
Value text_constant(const char *text);
/* With no name, it is private to the module. */
Value add_variable(Module module, const char *name, Value initial);
/* It is declared if need be. */
Value variable_named(Module module, const char *name, Type type);

void build_before(Value instruction);
void build_after(Value instruction);
void build_at_end(Block block);
void build_at_start(Value function);
/* A variable at the start of the function. The builder is left there. */
Value build_local(Value function, Type type);
Value build_address(Value base, int64_t offset);
Value build_call_of(Value function, Value *arguments, size_t count);
/* The function is declared if need be. The arguments end with NULL. */
Value build_call(const char *name, Type result, ...) __attribute__((sentinel));
#define BUILD_CALL(...) build_call(__VA_ARGS__, NULL)
Value add_function(Module module, const char *name, Type *parameters, size_t count);
void replace_instruction(Value old, Value replacement);

void add_attribute(Value function, const char *name);
/* `names` are set apart by blanks. */
void remove_attributes(Value function, const char *names);
void make_internal(Value global);
void set_metadata(Value instruction, const char *name, LLVMMetadataRef *items, size_t count);
/* A mark is a note of ours on an instruction. */
void add_mark(Value instruction, const char *name);
bool has_mark(Value instruction, const char *name);

Module module_read(const char *path);
/* This uses `added` up. */
void module_link(Module module, Module added);
void module_verify(Module module, const char *stage);
LLVMTargetMachineRef target_machine(const char *triple, const char *cpu, const char *features);
/* The machine may be NULL. */
void run_passes(Module module, const char *passes, LLVMTargetMachineRef machine);
void emit_file(Module module, LLVMTargetMachineRef machine, LLVMCodeGenFileType kind,
               const char *path);

#endif
