#include "maths.h"

#include <math.h>

static const char in_libdevice[] =
    " acos acosh asin asinh atan atan2 atanh cbrt cos cosh erf erfc exp exp10 exp2 expm1 fdim fmod"
    " hypot ilogb j0 j1 jn ldexp lgamma log log10 log1p log2 logb nextafter pow powi remainder"
    " scalbn sin sinh tan tanh tgamma y0 y1 yn ";
/* The GPU has instructions for LLVM's intrinsics of these, or LLVM expands them. */
static const char only_as_functions[] =
    " ceil copysign fabs floor fma fmax fmin frexp llrint llround modf nearbyint rint round sincos"
    " sqrt trunc ";

const char *maths_gpu_name(const char *name) {
    if (starts_with(name, "llvm.")) { /* such as llvm.powi.f64.i32 */
        char *base = format_text("%s", name + strlen("llvm.")), *type = strchr(base, '.');
        if (!type || (!starts_with(type, ".f32") && !starts_with(type, ".f64")))
            return NULL;
        *type = '\0';
        return is_listed(base, in_libdevice)
                   ? format_text("__nv_%s%s", base, type[2] == '3' ? "f" : "")
                   : NULL;
    }
    size_t length = strlen(name);
    const char *in_double =
        length > 0 && name[length - 1] == 'f' ? format_text("%.*s", (int)length - 1, name) : "";
    bool is_known = is_listed(name, in_libdevice) || is_listed(name, only_as_functions) ||
                    is_listed(in_double, in_libdevice) || is_listed(in_double, only_as_functions);
    return is_known ? format_text("__nv_%s", name) : NULL;
}

/* To the nearest whole number, as with Fortran's nint. `rounding` is round or rint. */
static void expand_to_integer(Value call, const char *rounding) {
    Value real = LLVMGetOperand(call, 0);
    build_before(call);
    Value rounded = BUILD_CALL(format_text("llvm.%s.f%u", rounding, real_bits(LLVMTypeOf(real))),
                               LLVMTypeOf(real), real);
    replace_instruction(call, LLVMBuildFPToSI(builder, rounded, LLVMTypeOf(call), ""));
}

/* LLVM multiplies out a constant power, which is faster than any call. */
static bool is_constant_power(Value call) {
    return starts_with(callee_name(call), "llvm.powi.") &&
           LLVMIsAConstantInt(LLVMGetOperand(call, 1));
}

static void call_instead(Value call, const char *name) {
    Module module = module_of(call);
    Value function = LLVMGetNamedFunction(module, name);
    if (!function)
        function = LLVMAddFunction(module, name, LLVMGetCalledFunctionType(call));
    Values arguments = arguments_of(call);
    build_before(call);
    replace_instruction(call, build_call_of(function, arguments.items, arguments.count));
}

void maths_use_gpu_names(Module module) {
    FOR_EACH (function, functions_of(module)) {
        const char *name = name_of(function);
        const char *gpu_name = LLVMIsDeclaration(function) ? maths_gpu_name(name) : NULL;
        FOR_EACH (call, users_of(function))
            if (starts_with(name, "llvm.lround.") || starts_with(name, "llvm.llround."))
                expand_to_integer(call, "round");
            else if (starts_with(name, "llvm.lrint.") || starts_with(name, "llvm.llrint."))
                expand_to_integer(call, "rint");
            else if (gpu_name && is_call(call) && !is_constant_power(call))
                call_instead(call, gpu_name);
    }
}

static bool is_exact_double(Value value, double *number) {
    LLVMBool loses = true;
    if (LLVMIsAConstantFP(value))
        *number = LLVMConstRealGetDouble(value, &loses);
    return !loses;
}

static void fold_logarithm(Value call) {
    double number = 0;
    if (is_exact_double(LLVMGetOperand(call, 0), &number) && number > 0 && isfinite(number))
        replace_instruction(
            call, LLVMConstRealOfString(LLVMTypeOf(call), format_text("%La", logl(number))));
}

/* A real that is widened only to be multiplied by a constant, and is then rounded again. */
static void shorten_product(Value rounding) {
    Value product = LLVMGetOperand(rounding, 0);
    double factor = 0;
    if (real_bits(LLVMTypeOf(product)) || !LLVMIsAInstruction(product) ||
        LLVMGetInstructionOpcode(product) != LLVMFMul ||
        !LLVMIsAFPExtInst(LLVMGetOperand(product, 0)) ||
        !is_exact_double(LLVMGetOperand(product, 1), &factor))
        return;
    Type in_double = LLVMDoubleTypeInContext(context);
    build_before(rounding);
    Value number =
        LLVMBuildFPCast(builder, LLVMGetOperand(LLVMGetOperand(product, 0), 0), in_double, "");
    product = LLVMBuildFMul(builder, number, LLVMConstReal(in_double, factor), "");
    replace_instruction(rounding, LLVMBuildFPCast(builder, product, LLVMTypeOf(rounding), ""));
}

void maths_shorten_long_doubles(Module module) {
    bool has_any = false;
    FOR_EACH (function, functions_of(module))
        if (is_listed(name_of(function), " llvm.log.f80 llvm.log.f128 "))
            FOR_EACH (call, users_of(function)) {
                fold_logarithm(call);
                has_any = true;
            }
    if (!has_any)
        return;
    FOR_EACH (function, defined_functions_of(module))
        FOR_EACH (instruction, instructions_of(function))
            if (LLVMIsAFPTruncInst(instruction))
                shorten_product(instruction);
    run_passes(module, "function(instcombine<no-verify-fixpoint>)", NULL);
}
