#include "source.h"

#include <ctype.h>
#include <dlfcn.h>
#include <llvm-c/DebugInfo.h>
#include <stdio.h>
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

static LLVMMetadataRef location_of(Value instruction) {
    LLVMMetadataRef location = LLVMInstructionGetDebugLoc(instruction);
    while (location && LLVMDILocationGetInlinedAt(location) &&
           (is_system_header(file_at(location)) || LLVMDILocationGetLine(location) == 0))
        location = LLVMDILocationGetInlinedAt(location);
    return location;
}

const char *source_place(Value instruction) {
    LLVMMetadataRef location = location_of(instruction);
    return location ? format_text("%s:%u", file_at(location), LLVMDILocationGetLine(location))
                    : "an unknown line";
}

static bool has_line(Value instruction) {
    return location_of(instruction) && LLVMDILocationGetLine(location_of(instruction)) > 0;
}

static Value next_executed(Value instruction) {
    if (!LLVMIsATerminatorInst(instruction))
        return LLVMGetNextInstruction(instruction);
    return LLVMGetNumSuccessors(instruction) > 0
               ? LLVMGetFirstInstruction(LLVMGetSuccessor(instruction, 0))
               : NULL;
}

const char *source_place_near(Value instruction) {
    enum { MAX_STEPS = 200 };
    Value at = instruction;
    for (int steps = 0; at && !has_line(at) && steps < MAX_STEPS; steps++)
        at = next_executed(at);
    return source_place(at ? at : instruction);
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

/* The source from an instruction's column to its line's end; empty if that cannot be read. */
static const char *text_at(Value instruction) {
    if (!LLVMIsAInstruction(instruction) || !has_line(instruction))
        return "";
    LLVMMetadataRef location = location_of(instruction);
    const char *path = file_at(location);
    unsigned length = 0, column = LLVMDILocationGetColumn(location);
    const char *folder =
        LLVMDIFileGetDirectory(LLVMDIScopeGetFile(LLVMDILocationGetScope(location)), &length);
    FILE *file = fopen(
        *path == '/' || length == 0 ? path : format_text("%.*s/%s", (int)length, folder, path),
        "re");
    char *line = NULL;
    ssize_t bytes = 0;
    size_t room = 0;
    for (unsigned left = LLVMDILocationGetLine(location); file && left > 0 && bytes >= 0; left--)
        bytes = getline(&line, &room, file);
    if (file)
        fclose(file);
    return column > 0 && bytes >= (ssize_t)column ? line + column - 1 : "";
}

/* With the parts of a Fortran type, as in `grid%u`. */
static int name_length(const char *text) {
    int length = 0;
    while (isalpha((unsigned char)text[length]) || text[length] == '_' ||
           (length > 0 && (isdigit((unsigned char)text[length]) || text[length] == '%')))
        length++;
    return length;
}

/* Of the shared or global variable that a pointer is reached from, in C or C++. */
static const char *root_name(Value pointer) {
    Value root = base_of(pointer);
    while (LLVMIsALoadInst(root) && !strstr(name_of(root), "." SHARED_SUFFIX))
        root = base_of(LLVMGetOperand(root, 0));
    if (LLVMIsALoadInst(root))
        return source_variable_name(root);
    if (LLVMIsAFreezeInst(root)) /* as uniforms.c leaves a global */
        root = LLVMGetOperand(root, 0);
    const char *name = name_of(root), *dot = strchr(name, '.');
    if (!LLVMIsAGlobalVariable(root) || starts_with(name, "_Q") || !*name ||
        name[strlen(name) - 1] == '_')
        return "";
    return dot && name_length(dot + 1) > 0 ? dot + 1 : source_name(root); /* "function.static" */
}

/* flang names no values, but gives an assignment the column of its variable. clang gives it that of
 * the `=`, and an element's address the column of its array. Either may be a macro's or a call's.
 */
const char *source_written_name(Value write, Value pointer) {
    const char *text = text_at(write), *root = root_name(pointer);
    if (name_length(text) == 0 && LLVMIsAGetElementPtrInst(pointer))
        text = text_at(pointer);
    int length = name_length(text);
    bool is_called = *root && (text[length] == '(' || text[length] == ':');
    return length == 0 || is_called ? root : format_text("%.*s", length, text);
}

/* Where flang does not say where a variable is declared, an assignment to it gives the name. */
const char *source_local_name(Value variable) {
    if (*name_of(variable) && !starts_with(name_of(variable), "omp.private"))
        return source_variable_name(variable);
    const char *text = text_at(variable);
    FOR_EACH (store, users_of(variable))
        if (!*text && LLVMIsAStoreInst(store))
            text = text_at(store);
    return format_text("%.*s", name_length(text), text);
}
