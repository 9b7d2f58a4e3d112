#include "obstacles.h"

#include "maths.h"
#include "source.h"

static const struct {
    const char *start, *reason;
} openmp_parts[] = {
    {"__kmpc_omp_task", "makes tasks"},
    {"__kmpc_task", "makes tasks"},
    {"__kmpc_ordered", "has an ordered part"},
    {"__kmpc_doacross", "has ordered iterations"},
    {"__kmpc_cancel", "can be cancelled"},
    {"__kmpc_copyprivate", "uses copyprivate"},
    {"__kmpc_threadprivate", "uses a threadprivate variable"},
    {"be_reduce_list", "reduces more variables than the limit of 32"},
    {"be_fork", "starts a region within itself again and again"},
};

static const char *openmp_obstacle(const char *callee) {
    for (size_t i = 0; i < sizeof openmp_parts / sizeof *openmp_parts; i++)
        if (starts_with(callee, openmp_parts[i].start))
            return openmp_parts[i].reason;
    /* These come with an ordered loop, whose own reason is the better one. */
    if (starts_with(callee, "__kmpc_dispatch_fini") || starts_with(callee, "__kmpc_end_ordered"))
        return NULL;
    return starts_with(callee, "__kmpc_")
               ? format_text("uses a part of OpenMP that is not ported (%s)", callee)
               : NULL;
}

static const char *intrinsic_obstacle(const char *name) {
    static const char *const unported[] = {"va_",
                                           "eh.",
                                           "modf.",
                                           "sincos",
                                           "masked.",
                                           "experimental.constrained",
                                           "readcyclecounter",
                                           "frameaddress",
                                           "returnaddress",
                                           "get.rounding",
                                           "set.rounding"};
    const char *rest = name + strlen("llvm.");
    if (starts_with(rest, "x86.") || starts_with(rest, "aarch64."))
        return "uses the CPU's own vector instructions";
    for (size_t i = 0; i < sizeof unported / sizeof *unported; i++)
        if (starts_with(rest, unported[i]))
            return format_text("needs %s", name);
    return NULL;
}

static const char *call_obstacle(Value call) {
    Value callee = LLVMGetCalledValue(call);
    const char *name = callee_name(call);
    if (LLVMIsAInlineAsm(callee))
        return "has assembly code";
    if (!*name)
        return "calls a virtual function, or one through a pointer,";
    if (starts_with(name, "llvm."))
        return intrinsic_obstacle(name);
    if (!LLVMIsDeclaration(callee))
        return format_text("calls %s, which is recursive or takes a varying list of arguments,",
                           source_name(callee));
    if (starts_with(name, "be_") || maths_gpu_name(name))
        return NULL;
    if (is_listed(name, " rand random drand48 lrand48 _FortranARandomNumber "))
        return "draws from the one sequence of random numbers that all threads share";
    if (starts_with(name, "__cxa_guard_") || strcmp(name, "__cxa_atexit") == 0)
        return "is the first to use a function's static variable";
    if (strcmp(name, "_FortranAInitialize") == 0)
        return "makes a variable of a derived type with default values or allocatable parts";
    if (starts_with(name, "_FortranAio"))
        return "reads or writes a file or the screen";
    if (starts_with(name, "_FortranA"))
        return format_text("needs %s from Fortran's run-time library", name + strlen("_FortranA"));
    return format_text("calls %s", source_name(callee));
}

static const char *operand_obstacle(Value operand) {
    LLVMTypeKind kind = LLVMGetTypeKind(LLVMTypeOf(operand));
    Value base = kind == LLVMPointerTypeKind ? base_of(operand) : operand;
    if (kind == LLVMX86_FP80TypeKind || kind == LLVMFP128TypeKind)
        return "computes with more than double precision";
    if (LLVMIsAGlobalVariable(base) && LLVMIsThreadLocal(base))
        return "uses a threadprivate variable";
    return LLVMIsAFunction(base) ? "takes a function's address" : NULL;
}

static const char *obstacle_at(Value instruction) {
    if (LLVMIsAPHINode(instruction) || LLVMIsAAllocaInst(instruction) ||
        starts_with(callee_name(instruction), "be_"))
        return NULL;
    const char *reason = is_call(instruction) ? call_obstacle(instruction) : NULL;
    for (unsigned i = 0; !reason && i < input_count(instruction); i++)
        reason = operand_obstacle(LLVMGetOperand(instruction, i));
    return reason ? reason : operand_obstacle(instruction);
}

Value obstacles_add_reason(Program *program, const char *reason) {
    *ADD_TO(program->stop_reasons, program->stop_count) = reason;
    return i32_constant((int64_t)program->stop_count - 1);
}

void obstacles_mark(Program *program, Region *region, Value entry) {
    FOR_EACH (instruction, instructions_of(entry)) {
        const char *reason = openmp_obstacle(callee_name(instruction));
        if (reason) {
            region->obstacle = format_text("%s at %s", reason, source_place(instruction));
            return;
        }
        reason = obstacle_at(instruction);
        if (!reason)
            continue;
        build_before(instruction);
        reason = format_text("%s at %s", reason, source_place(instruction));
        BUILD_CALL("be_stop", void_type, obstacles_add_reason(program, reason));
    }
}
