#include "step.h"

#include <ctype.h>

static const char launchers[] = "ccache sccache distcc icecc";
static const char compilers[] = "cc c89 c99 c++ gcc g++ clang clang++ gfortran f77 f95 flang icc "
                                "icpc ifort icx icpx ifx nvc nvc++ nvfortran";

static const char with_next_word[] =
    "-o -x -[DUILlJBTuze] -include -imacros -isystem -iquote -idirafter -isysroot -M[FTQJ] -mllvm "
    "-Xlinker -Xclang -Xflang -Xassembler -Xpreprocessor --param --sysroot -target -module-dir "
    "-module -dumpdir -dumpbase -fintrinsic-modules-path -rpath";
static const char with_joined_value[] = "-o -x -D -U -I -L -l -J -isystem -iquote -idirafter";
static const char module_folders[] = "-J -module-dir -module";
static const char searched_folders[] = "-I -L -isystem -iquote -idirafter -fintrinsic-modules-path";
static const char side_outputs[] = "-M* -Wp,-M* -save-temps* -dumpdir -dumpbase -fdeps-* -P";

Language language_of_file(const char *path) {
    if (fits(path, "*.c"))
        return LANGUAGE_C;
    if (fits(path, "*.cc *.cpp *.cxx *.c++ *.cp *.C *.CPP"))
        return LANGUAGE_CXX;
    return names_fortran(path) || fits(path, "*.fpp *.FPP *.ftn *.FTN") ? LANGUAGE_FORTRAN
                                                                        : NO_LANGUAGE;
}

static size_t launcher_count(Words command) {
    size_t count = 0;
    while (count + 1 < command.count && fits(path_last_name(command.items[count]), launchers))
        count++;
    return count;
}

/* A name may have a target before it and a version after it: x86_64-linux-gnu-gcc-12. */
static bool is_named(const char *program, const char *names) {
    ShortString name = short_string("%s", path_last_name(program));
    for (char *dash; (dash = strrchr(name.text, '-')); *dash = '\0')
        if (!isdigit((unsigned char)dash[1]) && !same(dash, "-new"))
            return fits(dash + 1, names);
    return fits(name.text, names);
}

Tool tool_of_command(Words command) {
    size_t first = launcher_count(command);
    if (first + 1 >= command.count || fits(command.items[first + 1], "-cc1* -fc1"))
        return NO_TOOL;
    const char *program = command.items[first];
    if (is_named(program, compilers))
        return TOOL_COMPILER;
    if (is_named(program, "ar"))
        return TOOL_ARCHIVER;
    return fits(path_last_name(program), "cp mv install") ? TOOL_COPIER : NO_TOOL;
}

static void add_file(Step *step, const char *file, const char *x_option) {
    Language language = language_of_file(file);
    if (x_option)
        language = same(x_option, "c")           ? LANGUAGE_C
                   : same(x_option, "c++")       ? LANGUAGE_CXX
                   : fits(x_option, "f77* f95*") ? LANGUAGE_FORTRAN
                                                 : NO_LANGUAGE;
    else if (language == LANGUAGE_C && fits(path_last_name(step->program), "*++* icpc icpx"))
        language = LANGUAGE_CXX;
    PUSH(step->arguments, step->count, (Argument){NULL, file, language, x_option});
}

/* Libraries may hide in it: -Wl,--whole-archive,libsolver.a,--no-whole-archive. */
static void add_linker_list(Step *step, const char *list) {
    Words items = words_between(list, ",");
    for (size_t i = 1; i < items.count; i++) {
        const char *item = items.items[i];
        if (fits(item, "[!-]*.[ao]"))
            add_file(step, item, NULL);
        else if (starts_with(item, "-l"))
            PUSH(step->arguments, step->count, (Argument){.flag = "-l", .value = item + 2});
        else
            PUSH(step->arguments, step->count, (Argument){.flag = text_of("-Wl,%s", item)});
    }
}

static Argument take_flag(Words words, size_t *at) {
    const char *word = words.items[*at];
    if (fits(word, with_next_word) && *at + 1 < words.count)
        return (Argument){.flag = word, .value = words.items[++*at]};
    static Words joined;
    if (!joined.count)
        joined = words_between(with_joined_value, " ");
    for (size_t i = 0; i < joined.count; i++)
        if (starts_with(word, joined.items[i]))
            return (Argument){.flag = joined.items[i], .value = word + strlen(joined.items[i])};
    return (Argument){.flag = word};
}

static void add_flag(Step *step, Argument flag) {
    if (flag.value && fits(flag.flag, module_folders))
        flag.flag = "-I";
    if (flag.value && fits(flag.flag, searched_folders))
        flag.value = real_path_within(step->folder, flag.value);
    if (flag.value && fits(flag.flag, "-include -imacros") &&
        path_exists(path_within(step->folder, flag.value)))
        flag.value = path_within(step->folder, flag.value);
    if (fits(flag.flag, "-Wl,*whole-archive*"))
        add_linker_list(step, flag.flag);
    else if (!fits(flag.flag, side_outputs))
        PUSH(step->arguments, step->count, flag);
}

static void parse_compiler(Step *step, Words words) {
    const char *x_option = NULL;
    for (size_t at = 0; at < words.count; at++) {
        if (words.items[at][0] != '-') {
            add_file(step, words.items[at], x_option);
            continue;
        }
        Argument flag = take_flag(words, &at);
        if (same(flag.flag, "-o"))
            step->output = flag.value;
        else if (same(flag.flag, "-x"))
            x_option = flag.value && !same(flag.value, "none") ? flag.value : NULL;
        else if (!fits(flag.flag, "-c -E"))
            add_flag(step, flag);
    }
    if (words_last(words, "-S -M -MM -fsyntax-only -### --version -print-* -dumpversion -"))
        step->kind = STEP_OTHER;
    else if (words_have(words, "-E"))
        step->kind = step->output ? STEP_PREPROCESS : STEP_OTHER;
    else
        step->kind = words_have(words, "-c") ? STEP_COMPILE : STEP_LINK;
    if (step->kind == STEP_LINK && !step->output)
        step->output = "a.out";
}

/* ar [--plugin FILE] OPERATION ARCHIVE MEMBER... */
static void parse_archiver(Step *step, Words words) {
    bool has_operation = false;
    for (size_t at = 0; at < words.count; at++) {
        const char *word = words.items[at];
        if (starts_with(word, "--")) {
            at += fits(word, "--plugin --target");
        } else if (!has_operation || *word == '-') {
            has_operation = true;
            if (strpbrk(word, "rq"))
                step->kind = STEP_ARCHIVE;
        } else if (!step->output) {
            step->output = word;
        } else {
            add_file(step, word, NULL);
        }
    }
    if (!step->output)
        step->kind = STEP_OTHER;
}

static void parse_copier(Step *step, Words words) {
    for (size_t at = 0; at < words.count; at++) {
        if (same(words.items[at], "-t") && at + 1 < words.count)
            step->output = words.items[++at];
        else if (same(path_last_name(step->program), "install") && fits(words.items[at], "-[mog]"))
            at++;
        else if (words.items[at][0] != '-')
            add_file(step, words.items[at], NULL);
    }
    if (!step->output && step->count > 1)
        step->output = step->arguments[--step->count].value;
    step->kind = step->output ? STEP_COPY : STEP_OTHER;
}

Step step_parse(Tool tool, Words command, const char *folder, Words environment) {
    size_t first = launcher_count(command);
    const char *program = command.items[first];
    Step step = {.kind = STEP_OTHER,
                 .folder = folder,
                 .program = strchr(program, '/') ? path_within(folder, program) : program,
                 .environment = environment};
    Words rest = {command.items + first + 1, command.count - first - 1};
    if (tool == TOOL_COMPILER)
        parse_compiler(&step, rest);
    else if (tool == TOOL_ARCHIVER)
        parse_archiver(&step, rest);
    else
        parse_copier(&step, rest);
    return step;
}

void words_add_flag(Words *words, const Argument *flag) {
    if (flag->value && fits(flag->flag, "-[DUILl]")) {
        words_add(words, text_of("%s%s", flag->flag, flag->value));
        return;
    }
    words_add(words, flag->flag);
    if (flag->value)
        words_add(words, flag->value);
}
