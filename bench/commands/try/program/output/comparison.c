/* Pairs the files of two runs, and hands each pair to the comparison of its kind. */
#include "comparison.h"

#include "binary_file.h"
#include "support/macros.h"
#include "support/memory.h"
#include "text_file.h"

#include <ctype.h>
#include <stdlib.h>

typedef struct {
    Content content;
    ExpectedText *text; /* or else */
    ExpectedBinary *binary;
    bool name_varies;
} ExpectedFile;

struct ExpectedOutput {
    RunOutput baseline;
    ExpectedFile *files;
    Tolerance tolerance;
    /* Names without their digits, of files that one run wrote and the next did not, such as
     * checkpoints on a timer. */
    LongString *optional;
    size_t optional_count;
};

static bool content_read(const OutputFile *file, Content *content, Error *error) {
    return file_read(file->path, SIZE_MAX / 4, &content->bytes, &content->size, error);
}

static bool open_file(ExpectedFile *expected, const OutputFile *file, Error *error) {
    if (!content_read(file, &expected->content, error))
        return false;
    if (is_binary(expected->content))
        expected->binary = expected_binary_open(expected->content);
    else
        expected->text = expected_text_open(expected->content);
    return expected->binary || expected->text || FAIL_MEMORY(error);
}

ExpectedOutput *expected_output_open(RunOutput baseline, Tolerance tolerance, Error *error) {
    ExpectedOutput *expected = calloc(1, sizeof *expected);
    if (expected)
        *expected = (ExpectedOutput){.baseline = baseline,
                                     .files = calloc(baseline.count + 1, sizeof *expected->files),
                                     .tolerance = tolerance};
    bool ok = (expected && expected->files) || FAIL_MEMORY(error);
    for (size_t i = 0; ok && i < baseline.count; i++)
        ok = open_file(&expected->files[i], &baseline.files[i], error);
    if (ok)
        return expected;
    expected_output_close(expected);
    return NULL;
}

void expected_output_close(ExpectedOutput *expected) {
    if (!expected)
        return;
    for (size_t i = 0; expected->files && i < expected->baseline.count; i++) {
        expected_text_close(expected->files[i].text);
        expected_binary_close(expected->files[i].binary);
        free(expected->files[i].content.bytes);
    }
    free(expected->files);
    free(expected->optional);
    free(expected);
}

/* Which file of one run answers to which of another. */
typedef struct {
    const OutputFile **partners; /* for each of the first run's, or NULL */
    const OutputFile **extra;    /* the second run's that have none */
    size_t extra_count;
} Pairing;

static const char *ending_of(const char *name) {
    const char *dot = strrchr(path_last_name(name), '.');
    return dot && isalpha((unsigned char)dot[1]) && strlen(dot) <= strlen(".yaml") ? dot : "";
}

static int by_ending_and_name(const void *a, const void *b) {
    const char *one = (*(const OutputFile *const *)a)->name;
    const char *other = (*(const OutputFile *const *)b)->name;
    return FIRST_ORDER(strcmp(ending_of(one), ending_of(other)), strverscmp(one, other));
}

static const OutputFile **sorted_files(RunOutput run) {
    const OutputFile **files = calloc(run.count + 1, sizeof(const OutputFile *));
    for (size_t i = 0; files && i < run.count; i++)
        files[i] = &run.files[i];
    if (files)
        qsort(files, run.count, sizeof(const OutputFile *), by_ending_and_name);
    return files;
}

/* By name. If both runs then have as many files left, those may have the date or a random word in
 * their names, and are paired in order. Close the pairing even if this fails. */
static bool pair_files(RunOutput one, RunOutput other, Pairing *pairing, Error *error) {
    const OutputFile **left = sorted_files(one), **right = sorted_files(other);
    *pairing = (Pairing){calloc(one.count + 1, sizeof(const OutputFile *)), right, 0};
    if (!left || !right || !pairing->partners) {
        free(left);
        return FAIL_MEMORY(error);
    }
    size_t unpaired = 0;
    for (size_t i = 0, j = 0; i < one.count || j < other.count;) {
        int order = i == one.count     ? 1
                    : j == other.count ? -1
                                       : by_ending_and_name(&left[i], &right[j]);
        if (order == 0)
            pairing->partners[left[i++] - one.files] = right[j++];
        else if (order < 0)
            left[unpaired++] = left[i++];
        else
            right[pairing->extra_count++] = right[j++];
    }
    if (unpaired == pairing->extra_count) {
        for (size_t i = 0; i < unpaired; i++)
            pairing->partners[left[i] - one.files] = right[i];
        pairing->extra_count = 0;
    }
    free(left);
    return true;
}

static void pairing_close(Pairing *pairing) {
    free(pairing->partners);
    free(pairing->extra);
}

static LongString without_digits(const char *name) {
    LongString rest = {""};
    for (size_t length = 0; *name && length + 1 < sizeof rest.text; name++)
        if (!isdigit((unsigned char)*name))
            rest.text[length++] = *name;
    return rest;
}

static bool is_optional(const ExpectedOutput *expected, const char *name) {
    LongString rest = without_digits(name);
    for (size_t i = 0; i < expected->optional_count; i++)
        if (same(expected->optional[i].text, rest.text))
            return true;
    return false;
}

static bool make_optional(ExpectedOutput *expected, const char *name, Error *error) {
    if (is_optional(expected, name))
        return true;
    LongString *names = memory_grow(expected->optional, expected->optional_count, sizeof *names);
    if (!names)
        return FAIL_MEMORY(error);
    expected->optional = names;
    names[expected->optional_count++] = without_digits(name);
    return true;
}

static bool learn(ExpectedFile *file, Evidence evidence, Content one, const OutputFile *other_file,
                  Error *error) {
    Content other = {0};
    bool ok = content_read(other_file, &other, error);
    bool differs = ok && (one.size != other.size || memcmp(one.bytes, other.bytes, one.size) != 0);
    if (differs && file->binary)
        expected_binary_learn(file->binary, evidence, one, other);
    else if (differs)
        ok = expected_text_learn(file->text, evidence, one, other) || FAIL_MEMORY(error);
    free(other.bytes);
    return ok;
}

bool expected_output_learn_variation(ExpectedOutput *expected, RunOutput one, RunOutput other,
                                     Error *error) {
    Pairing to_one = {0}, to_other = {0};
    bool ok = pair_files(expected->baseline, one, &to_one, error) &&
              pair_files(one, other, &to_other, error);
    for (size_t i = 0; ok && i < one.count; i++)
        ok = to_other.partners[i] || make_optional(expected, one.files[i].name, error);
    for (size_t i = 0; ok && i < to_other.extra_count; i++)
        ok = make_optional(expected, to_other.extra[i]->name, error);
    for (size_t i = 0; ok && i < expected->baseline.count; i++) {
        const OutputFile *first = to_one.partners[i];
        const OutputFile *second = first ? to_other.partners[first - one.files] : NULL;
        if (!second)
            continue;
        expected->files[i].name_varies |= !same(first->name, second->name);
        Content content = {0};
        ok = content_read(first, &content, error) &&
             learn(&expected->files[i], FROM_VARIATION, content, second, error);
        free(content.bytes);
    }
    pairing_close(&to_one);
    pairing_close(&to_other);
    return ok;
}

bool expected_output_learn_rounding(ExpectedOutput *expected, RunOutput run, Error *error) {
    Pairing pairing = {0};
    bool ok = pair_files(expected->baseline, run, &pairing, error);
    for (size_t i = 0; ok && i < expected->baseline.count; i++)
        if (pairing.partners[i])
            ok = learn(&expected->files[i], FROM_ROUNDING, expected->files[i].content,
                       pairing.partners[i], error);
    pairing_close(&pairing);
    return ok;
}

static bool check_file(const ExpectedFile *expected, const OutputFile *file, const FileCheck *check,
                       Error *error) {
    Content run = {0};
    bool ok = content_read(file, &run, error);
    if (ok && expected->binary)
        expected_binary_check(expected->binary, run, check);
    else if (ok)
        ok = expected_text_check(expected->text, run, check) || FAIL_MEMORY(error);
    free(run.bytes);
    return ok;
}

bool expected_output_check(const ExpectedOutput *expected, RunOutput run, int threads,
                           int other_team, OutputVerdict *verdict, Error *error) {
    *verdict = (OutputVerdict){.is_same = true};
    Pairing pairing = {0};
    bool ok = pair_files(expected->baseline, run, &pairing, error);
    for (size_t i = 0; ok && i < expected->baseline.count; i++) {
        const OutputFile *file = pairing.partners[i];
        FileCheck check = {expected->baseline.files[i].name, expected->tolerance, threads,
                           other_team, verdict};
        if (file && (expected->files[i].name_varies || same(file->name, check.name)))
            ok = check_file(&expected->files[i], file, &check, error);
        else if (!is_optional(expected, check.name) || (file && !is_optional(expected, file->name)))
            NOTE_DIFFERENCE(verdict, "%s was not written", check.name);
    }
    for (size_t i = 0; ok && i < pairing.extra_count; i++)
        if (!is_optional(expected, pairing.extra[i]->name))
            NOTE_DIFFERENCE(verdict, "%s was written, which the baseline does not write",
                            pairing.extra[i]->name);
    pairing_close(&pairing);
    verdict->is_same &= ok;
    return ok;
}
