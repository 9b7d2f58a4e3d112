#include "source.h"

#include <ctype.h>
#include <dlfcn.h>
#include <llvm-c/DebugInfo.h>
#include <stdlib.h>

static const char *file_at(LLVMMetadataRef location) {
    unsigned length = 0;
    LLVMMetadataRef file = LLVMDIScopeGetFile(LLVMDILocationGetScope(location));
    const char *name = file ? LLVMDIFileGetFilename(file, &length) : "";
    name = format_text("%.*s", (int)length, name);
    return starts_with(name, "./") ? name + 2 : name;
}

static bool is_system_header(const char *file) {
    return starts_with(file, "/usr/include/") || starts_with(file, "/usr/lib/gcc/") ||
           strstr(file, "/include/c++/") || strstr(file, "/lib/clang/") ||
           strstr(file, "/sysroot/");
}

const char *source_place(Value instruction) {
    LLVMMetadataRef location = LLVMInstructionGetDebugLoc(instruction);
    while (location && LLVMDILocationGetInlinedAt(location) &&
           (is_system_header(file_at(location)) || LLVMDILocationGetLine(location) == 0))
        location = LLVMDILocationGetInlinedAt(location);
    return location ? format_text("%s:%u", file_at(location), LLVMDILocationGetLine(location))
                    : "an unknown line";
}

/* flang gives such a call the line of the region's last statement. But its first argument ends in a
 * text with the right one: ";file;function;line;column;;". */
const char *source_place_of_directive(Value call) {
    enum { TEXT_FIELD = 4 };
    const char *place = source_place(call), *colon = strrchr(place, ':');
    Value record = LLVMGetInitializer(LLVMGetOperand(call, 0));
    size_t length = 0;
    const char *text =
        LLVMGetAsString(LLVMGetInitializer(LLVMGetOperand(record, TEXT_FIELD)), &length);
    for (int field = 0; text && field < 3; field++)
        text = strchr(text, ';') ? strchr(text, ';') + 1 : NULL;
    long line = text ? strtol(text, NULL, 10) : 0;
    return colon && line > 0 ? format_text("%.*s:%ld", (int)(colon - place), place, line) : place;
}

/* flang writes the procedure "step" of the module "model" as _QMmodelPstep. */
static const char *fortran_name(const char *symbol) {
    const char *procedure = strrchr(symbol, 'P');
    return procedure ? procedure + 1 : "main";
}

/* Without the parameters and the template arguments. */
static const char *cxx_name(const char *symbol) {
    char *(*demangle)(const char *, char *, size_t *, int *) = NULL;
    *(void **)&demangle = dlsym(RTLD_DEFAULT, "__cxa_demangle"); /* LLVM has loaded it */
    char *name = demangle ? demangle(symbol, NULL, NULL, &(int){0}) : NULL;
    if (!name)
        return symbol;
    char *end = name;
    int depth = 0;
    for (const char *at = name; *at; at++) {
        if (depth == 0 && starts_with(at, "operator")) {
            end = stpcpy(end, "operator");
            break;
        }
        depth += *at == '<' || *at == '(' || *at == '{';
        if (depth == 0 && *at == ' ' && !starts_with(at, " const"))
            end = name; /* that was the type that it returns */
        else if (depth == 0 && *at == ' ')
            at += strlen("const");
        else if (depth == 0 && (*at != ':' || end > name))
            *end++ = *at;
        depth -= *at == '>' || *at == ')' || *at == '}';
    }
    *end = '\0';
    char *lambda = strstr(name, "::::"); /* a lambda goes by the function that it is in */
    if (lambda || (lambda = strstr(name, "::$_")))
        *lambda = '\0';
    return name;
}

const char *source_name(Value function) {
    char *symbol = format_text("%s", name_of(function));
    symbol[strcspn(symbol, ".")] = '\0';
    if (starts_with(symbol, "_Q"))
        return fortran_name(symbol);
    if (starts_with(symbol, "_Z"))
        return cxx_name(symbol);
    size_t length = strlen(symbol);
    if (length > 1 && symbol[length - 1] == '_') /* Fortran, outside any module */
        symbol[length - 1] = '\0';
    return symbol;
}

/* The numbers rise through the function, which tells most of them from a name such as i2. */
void source_restore_names(Value function) {
    const char *names = " ";
    long latest_number = 0;
    FOR_EACH (variable, instructions_of(function)) {
        if (!LLVMIsAAllocaInst(variable) || !*source_variable_name(variable))
            continue;
        const char *name = source_variable_name(variable);
        size_t length = strlen(name);
        while (length > 1 && isdigit((unsigned char)name[length - 1]) &&
               !(is_listed(format_text("%.*s", (int)length, name), names)))
            length--;
        const char *shorter = format_text("%.*s", (int)length, name);
        if (name[length] && is_listed(shorter, names) &&
            strtol(name + length, NULL, 10) > latest_number) {
            latest_number = strtol(name + length, NULL, 10);
            set_name(variable, format_text("%s.%ld", shorter, latest_number));
        } else if (!is_listed(name, names)) {
            names = format_text("%s%s ", names, name);
        }
    }
}

const char *source_variable_name(Value value) {
    const char *name = name_of(value);
    bool is_compilers = *name == '_' || starts_with(name, "omp");
    return format_text("%.*s", is_compilers ? 0 : (int)strcspn(name, "."), name);
}
