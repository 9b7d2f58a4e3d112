#include "flags.h"

#include "support/macros.h"
#include "tasks.h"

#include <stdlib.h>

static const char openmp[] = "-fopenmp -fopenmp=* -qopenmp -fiopenmp -mp -mp=*";
static const char native[] = "-march=native -mcpu=native -mtune=native -xHost -xhost";
static const char for_debugging[] = "-fsanitize=* -pg --coverage -fprofile-arcs -ftest-coverage "
                                    "-fcheck=* -fbounds-check -fno-inline -ftrapv -gsplit-dwarf";
/* A static program cannot load the GPU's driver, and a stripped one has no lines to name loops by.
 */
static const char not_in_our_links[] = "-static -static-pie -s -Wl,-s -Wl,--strip-all -pie";

/* All else is left out: warnings, tuning, and gcc's many flags that clang and flang refuse. Fast
 * maths is too, so that the GPU's results can be compared with the CPU's. */
static const char for_all[] = "-[DUI] -march=* -mcpu=* -ffp-contract=off";
static const char for_clang[] =
    "-iquote -isystem -idirafter -imacros -nostdinc -nostdinc++ -stdlib=* -Wp,-[DU]* -std=* -ansi "
    "-pthread -trigraphs -fcommon -fno-common -fno-strict-aliasing -fwrapv -fno-strict-overflow "
    "-fno-delete-null-pointer-checks -fsigned-char -funsigned-char -fshort-enums -fshort-wchar "
    "-fpack-struct* -fms-extensions -fgnu89-inline -fexceptions -fno-exceptions -fno-rtti "
    "-fno-builtin* -fchar8_t -fno-char8_t -faligned-new -fno-access-control -ftemplate-depth* "
    "-fconstexpr-depth=* -mcmodel=* -msse[234]* -mssse3 -mavx -mavx2 -mavx512[fb]* "
    "-mavx512[cd][dq] "
    "-mavx512v* -mfma -mf16c -mbmi* -mpopcnt -mlzcnt -maes -mpclmul -mcx16 -mrdrnd";
static const char for_flang[] =
    "-cpp -nocpp -ffixed-form -ffree-form -ffixed-line-length=* -fdefault-real-8 "
    "-fdefault-double-8 "
    "-fdefault-integer-8 -fconvert=* -fbackslash -fno-automatic -fno-underscoring -fstack-arrays";

static const struct {
    bool is_fortran;
    const char *given, *meant;
} translations[] = {
    {false, "-fsingle-precision-constant", "-cl-single-precision-constant"},
    {true, "-freal-4-real-8 -r8", "-fdefault-real-8 -fdefault-double-8"},
    {true, "-i8", "-fdefault-integer-8"},
    {true, "-fpp -Mpreprocess", "-cpp"},
    {true, "-free -Mfree", "-ffree-form"},
    {true, "-fixed -Mfixed", "-ffixed-form"},
    {true, "-extend-source -132 -Mextend", "-ffixed-line-length=132"},
};

bool flags_have_openmp(Words flags) {
    const char *last = words_last(flags, text_of("%s -fno-openmp", openmp));
    return last && !same(last, "-fno-openmp");
}

bool flags_are_native(Words flags) {
    return words_last(flags, native);
}

static Words without(Words words, const char *patterns) {
    Words rest = {0};
    for (size_t i = 0; i < words.count; i++)
        if (!fits(words.items[i], patterns) || (i > 0 && fits(words.items[i - 1], "-X*")))
            words_add(&rest, words.items[i]);
    return rest;
}

Words flags_as_built(Words flags, const char *processor_flags) {
    if (!processor_flags || !flags_are_native(flags))
        return flags;
    flags = without(flags, native);
    words_add_split(&flags, processor_flags);
    return flags;
}

const char *flags_added_by_tuning(const SourceFile *source, const char *processor_flags) {
    const char *level = words_last(flags_of_step(source->step), "-O*");
    return text_of("%s %s%s", level && same(level, "-Ofast") ? level : "-O3", processor_flags,
                   source->file.language == LANGUAGE_FORTRAN ? "" : " -fno-math-errno");
}

Words flags_tuned(const SourceFile *source, const char *processor_flags) {
    Words flags =
        without(flags_of_step(source->step),
                text_of("%s %s -march=* -mcpu=* -mtune=* -Werror*", for_debugging, native));
    words_add_split(&flags, flags_added_by_tuning(source, processor_flags));
    words_add_split(&flags, "-g1 -w");
    return flags;
}

static void add_for_llvm(Words *flags, Argument flag, bool is_fortran) {
    static const char line_length[] = "-ffixed-line-length-";
    if (flag.value && *flag.value == '/')
        flag.value =
            is_fortran || fits(flag.flag, "-[DU]") ? flag.value : as_user_knows(flag.value);
    if (is_fortran && same(flag.flag, "-isystem"))
        flag.flag = "-I";
    if (starts_with(flag.flag, line_length))
        flag.flag = text_of("-ffixed-line-length=%s", flag.flag + strlen(line_length));
    if (fits(flag.flag, for_all) || fits(flag.flag, is_fortran ? for_flang : for_clang))
        words_add_flag(flags, &flag);
    else if (!is_fortran && same(flag.flag, "-include")) /* past gcc's precompiled header */
        words_add_all(flags, WORDS("-Xclang", "-include", "-Xclang", flag.value));
    for (size_t i = 0; i < COUNT_OF(translations); i++)
        if (translations[i].is_fortran == is_fortran && fits(flag.flag, translations[i].given))
            words_add_split(flags, translations[i].meant);
}

Words flags_for_llvm(const SourceFile *source, bool is_portable) {
    Words flags = {0};
    bool is_fortran = source->file.language == LANGUAGE_FORTRAN;
    for (size_t i = 0; i < source->step->count; i++) {
        Argument flag = source->step->arguments[i];
        /* A link's flags are for all its sources, whatever their language. */
        if (flag.flag && starts_with(flag.flag, "-std=") &&
            !fits(flag.flag,
                  source->file.language == LANGUAGE_CXX ? "*++*" : "*=c[0-9]* *=gnu[0-9]* *=iso*"))
            continue;
        if (flag.flag && !(is_portable && fits(flag.flag, native)))
            add_for_llvm(&flags, flag, is_fortran);
    }
    if (is_fortran && source->file.x_option && strstr(source->file.x_option, "cpp"))
        words_add(&flags, "-cpp");
    return flags;
}

Words link_flags_tuned(Words words, const char *processor_flags) {
    words = without(words, text_of("%s %s %s", for_debugging, not_in_our_links, native));
    if (words_last(words, "-flto*")) /* then the code is generated here */
        words_add_split(&words, text_of("-O3 -g1 %s", processor_flags));
    if (!flags_have_openmp(words))
        words_add(&words, "-fopenmp"); /* for our runtime */
    return words;
}

Words link_flags_for_llvm(Words words) {
    return without(words, text_of("%s %s %s -flto* -ftree-parallelize-loops=* -lgomp -lomp -liomp5 "
                                  "*/libgomp.* */libomp.* */libiomp5.*",
                                  for_debugging, not_in_our_links, openmp));
}

static const char *version_of(const Step *step) {
    return first_line_from(WORDS(step->program, "-dumpfullversion", "-dumpversion"),
                           step->environment);
}

/* "cc" may be anything. */
static const char *name_of_compiler(const Step *step) {
    const char *name = path_last_name(step->program);
    if (!fits(name, "cc c++ f77 f95"))
        return name;
    Task task = {WORDS(step->program, "--version"), .environment = step->environment};
    if (task_run(&task) && strstr(task.said, "Free Software"))
        return *name == 'f' ? "gfortran" : same(name, "cc") ? "gcc" : "g++";
    return strstr(task.said, "clang") ? "clang" : name;
}

const char *describe_compiler(const SourceFile *source) {
    static const char *const telling[] = {"-O*", "-march=* -mcpu=*", "-ffast-math", "-flto*"};
    Words flags = flags_of_step(source->step);
    const char *name = name_of_compiler(source->step), *version = version_of(source->step);
    const char *text = fits(version, "[0-9]*") ? text_of("%s %.12s", name, version) : name;
    for (size_t i = 0; i < COUNT_OF(telling); i++) {
        const char *flag = words_last(flags, telling[i]);
        if (flag || i == 0)
            text = text_of("%s %s", text, flag ? flag : "-O0");
    }
    return text;
}

bool compiler_merges_globals(const Step *step) {
    long version = strtol(version_of(step), NULL, 10);
    return version > 0 && version < 10;
}
