#include "printing.h"

#include "../device/printing.h"
#include "nests.h"
#include "obstacles.h"
#include "source.h"

/* The positions of their arguments, or -1. Without a stream it is stdout. */
static const struct {
    const char *name, *format; /* NULL if the caller gives it, before what is to be printed */
    int stream, first;
} printers[] = {{"printf", NULL, -1, 1},  {"fprintf", NULL, 0, 2}, {"puts", "%s\n", -1, 0},
                {"putchar", "%c", -1, 0}, {"fputs", "%s", 1, 0},   {"fputc", "%c", 1, 0},
                {"putc", "%c", 1, 0},     {"fwrite", "%s", 3, 0},  {"fflush", "", 0, 1}};

typedef struct {
    PrintStream stream;
    const char *format;
    Values arguments;
} Print;

static const char *constant_text(Value pointer) {
    size_t bytes = 0;
    Value text = LLVMIsAGlobalVariable(pointer) && LLVMIsGlobalConstant(pointer)
                     ? LLVMGetInitializer(pointer)
                     : NULL;
    if (!text || !LLVMIsAConstantDataArray(text) || !LLVMIsConstantString(text))
        return NULL;
    const char *start = LLVMGetAsString(text, &bytes);
    return memchr(start, '\0', bytes) ? start : NULL;
}

/* LLVM makes such a call of an fprintf that has only a format. */
static bool writes_whole_text(Value fwrite) {
    const char *text = constant_text(LLVMGetOperand(fwrite, 0));
    return text && LLVMGetOperand(fwrite, 1) == i64_constant((int64_t)strlen(text)) &&
           LLVMGetOperand(fwrite, 2) == i64_constant(1);
}

/* A thread's number cannot be printed, as it would differ on the GPU. */
static bool suits(Value argument, const char *conversion, size_t length) {
    Type type = LLVMTypeOf(argument);
    char letter = conversion[length - 1];
    while (LLVMIsACastInst(argument))
        argument = LLVMGetOperand(argument, 0);
    if (length > MAX_CONVERSION_BYTES || strcmp(callee_name(argument), "be_thread_number") == 0)
        return false;
    if (letter == 's')
        return type == pointer_type && strcspn(conversion, ".l") >= length;
    return strchr(REAL_CONVERSIONS, letter)
               ? LLVMGetTypeKind(type) == LLVMDoubleTypeKind
               : strchr("diouxXc", letter) && (type == i32_type || type == i64_type);
}

static bool take_arguments(Print *print, Value call, unsigned next) {
    for (const char *at = print->format; (at = strchr(at, '%')); at += conversion_length(at)) {
        if (at[1] == '%')
            continue;
        if (next >= LLVMGetNumArgOperands(call) ||
            !suits(LLVMGetOperand(call, next), at, conversion_length(at)))
            return false;
        values_add(&print->arguments, LLVMGetOperand(call, next++));
    }
    return true;
}

static bool find_stream(Value file, PrintStream *stream) {
    const char *name = LLVMIsALoadInst(file) ? name_of(LLVMGetOperand(file, 0)) : "";
    *stream = strcmp(name, "stderr") == 0 ? PRINT_TO_STDERR : PRINT_TO_STDOUT;
    return is_listed(name, " stdout stderr ") && LLVMIsAGlobalVariable(LLVMGetOperand(file, 0));
}

static bool read_print(Value call, Print *print) {
    for (size_t i = 0; i < sizeof printers / sizeof *printers; i++) {
        int stream = printers[i].stream, first = printers[i].first;
        if (strcmp(callee_name(call), printers[i].name) != 0 || LLVMGetFirstUse(call) ||
            !LLVMIsDeclaration(LLVMGetCalledValue(call)) ||
            (int)LLVMGetNumArgOperands(call) < (stream >= first ? stream + 1 : first))
            continue;
        *print = (Print){PRINT_TO_STDOUT, .format = printers[i].format};
        if (!print->format)
            print->format = constant_text(LLVMGetOperand(call, (unsigned)first - 1));
        return print->format &&
               (stream < 0 ||
                find_stream(LLVMGetOperand(call, (unsigned)stream), &print->stream)) &&
               (strcmp(printers[i].name, "fwrite") != 0 || writes_whole_text(call)) &&
               take_arguments(print, call, (unsigned)first);
    }
    return false;
}

static bool may_return(Block start) {
    FOR_EACH (block, blocks_reached(start, NULL, " "))
        if (LLVMIsAReturnInst(LLVMGetBasicBlockTerminator(LLVMValueAsBasicBlock(block))))
            return true;
    return false;
}

/* Variables that give a line its place in the order in which one thread would print them all. */
typedef struct {
    Value stage, turn;
} Order;

static Order keep_order(Value entry) {
    Values instructions = instructions_of(entry);
    Order order = {build_local(entry, i32_type), build_local(entry, i64_type)};
    build_after(order.stage);
    LLVMBuildStore(builder, i32_constant(0), order.stage);
    LLVMBuildStore(builder, i64_constant(0), order.turn);
    FOR_EACH (call, instructions) {
        if (!is_listed(callee_name(call), " be_loop_start be_barrier be_loop_next "))
            continue;
        build_after(call);
        Value turn = i64_constant(0), stage = LLVMBuildLoad2(builder, i32_type, order.stage, "");
        if (LLVMTypeOf(call) == bool_type) /* a LoopShare starts with its index */
            turn = LLVMBuildSelect(builder, call,
                                   LLVMBuildLoad2(builder, i64_type, LLVMGetOperand(call, 0), ""),
                                   i64_constant(INT64_MAX), "");
        else
            LLVMBuildStore(builder, LLVMBuildAdd(builder, stage, i32_constant(1), ""), order.stage);
        LLVMBuildStore(builder, turn, order.turn);
    }
    return order;
}

static void lower_print(Program *program, Value call, Print print, Order order) {
    Value reason = obstacles_add_reason(
        program,
        format_text("prints far more than its sampled runs did, or over %d MB at once, at %s",
                    MAX_PRINTED_WORDS * 8 / 1000000, source_place(call)));
    build_before(call);
    BUILD_CALL("be_print_start", void_type, reason,
               LLVMBuildLoad2(builder, i32_type, order.stage, ""),
               LLVMBuildLoad2(builder, i64_type, order.turn, ""));
    BUILD_CALL("be_print_word", void_type, i64_constant(print.stream));
    BUILD_CALL("be_print_text", void_type, LLVMBuildGlobalString(builder, print.format, "format"));
    FOR_EACH (argument, print.arguments)
        if (LLVMTypeOf(argument) == pointer_type)
            BUILD_CALL("be_print_text", void_type, argument);
        else
            BUILD_CALL("be_print_word", void_type,
                       LLVMBuildZExtOrBitCast(builder, argument, i64_type, ""));
    BUILD_CALL("be_print_end", void_type);
    LLVMInstructionEraseFromParent(call);
}

/* A message on the way to `exit` is left, so that it costs the kernel nothing. */
void printing_lower(Program *program, Value entry) {
    Order order = {NULL, NULL};
    FOR_EACH (call, instructions_of(entry)) {
        Print print;
        if (!read_print(call, &print) || !may_return(LLVMGetInstructionParent(call)))
            continue;
        if (!order.stage)
            order = keep_order(entry);
        lower_print(program, call, print, order);
    }
}

void printing_stop_in_loops(Value entry) {
    Values starts = calls_in(entry, "be_print_start");
    const Cfg *cfg = starts.count > 0 ? cfg_of(entry) : NULL;
    FOR_EACH (start, starts)
        if (shared_loop_around(cfg, start)) {
            build_before(start);
            add_attribute(
                LLVMGetCalledValue(BUILD_CALL("be_stop", void_type, LLVMGetOperand(start, 0))),
                "noreturn");
        }
}
