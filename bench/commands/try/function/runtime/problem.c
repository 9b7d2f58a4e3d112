#include "problem.h"

#include "fields.h"

#include <errno.h>
#include <limits.h>

/* Arrays whose sizes are powers of two would otherwise compete for the same cache sets. */
enum { ALIGNMENT = 256, GAP_BYTES = 2 * ALIGNMENT, MAX_STEPS = 1 << 30 };

static size_t with_gap(size_t bytes) {
    return (bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT + GAP_BYTES;
}

static const char *read_scalar(const LoopScalar *scalar, const char *text, LoopValue *value) {
    char *end = NULL;
    size_t count = 0;
    errno = 0;
    if (scalar->kind == LOOP_REAL) {
        value->real = strtod(text, &end);
        return end > text && !*end && isfinite(value->real)
                   ? NULL
                   : refuse("--set %s=%s: expected a number", scalar->name, text);
    }
    bool negative = *text == '-';
    if (!parse_count(text + negative, &count) && !(negative && scalar->kind != LOOP_SIGNED)) {
        value->whole = negative ? -(int64_t)count : (int64_t)count;
        return NULL;
    }
    value->whole = (int64_t)strtoull(text, &end, 0);
    return end > text && !*end && !negative && !errno && scalar->bytes == sizeof value->whole
               ? NULL
               : refuse("--set %s=%s: expected a whole number of its type", scalar->name, text);
}

static bool fits(const LoopScalar *scalar, LoopValue value) {
    return scalar->kind == LOOP_REAL || scalar->bytes == sizeof value.whole ||
           field_holds(&(LoopField){.bytes = scalar->bytes, .kind = scalar->kind},
                       (double)value.whole);
}

/* A scalar that is an extent of an array from a file takes the file's rows or columns. */
static void take_extents(Problem *problem) {
    for (size_t a = 0; a < loop_program.array_count; a++) {
        const LoopArray *array = &loop_program.arrays[a];
        if (array->input < 0 || (size_t)array->input >= problem->input_count)
            continue;
        const BeTable *table = problem->inputs[array->input];
        for (size_t d = 0; d < 2 && array->rank <= 2; d++) {
            int scalar = array->extent_scalars[d];
            if (scalar >= 0 && !problem->given[scalar]) {
                problem->scalars[scalar].whole = (int64_t)(d == 0 ? table->rows : table->columns);
                problem->given[scalar] = true;
            }
        }
    }
}

static const char *measure_array(Problem *problem, size_t a, const int64_t *extents) {
    const LoopArray *declared = &loop_program.arrays[a];
    Array *array = &problem->arrays[a];
    double elements = 1;
    for (size_t d = 0; d < declared->rank; d++) {
        if (extents[d] < 1)
            return refuse("at size %zu, %s has an extent of %lld", problem_size(problem),
                          declared->name, (long long)extents[d]);
        elements *= (double)(array->extents[d] = extents[d]);
    }
    bool is_indexed_by_int = loop_program.scalars[LOOP_SIZE].bytes < sizeof(int64_t);
    if (elements > (is_indexed_by_int ? INT_MAX : 0x1p48 / (double)(declared->element_bytes + 1)))
        return refuse("at size %zu, %s has %s elements, which is more than %s",
                      problem_size(problem), declared->name, format_count(elements).text,
                      is_indexed_by_int ? "an int can count" : "any memory holds");
    array->elements = (size_t)elements;
    array->bytes = array->elements * declared->element_bytes;
    array->block_offset = problem->block_bytes;
    problem->block_bytes += with_gap(array->bytes);
    return NULL;
}

static const char *measure(Problem *problem) {
    static int64_t extents[LOOP_MAX_ARRAYS + 1][LOOP_RANK];
    problem->block_bytes = GAP_BYTES;
    problem->flops = be_tried_shape(problem->scalars, problem->given, extents);
    for (size_t s = 0; s < loop_program.scalar_count; s++)
        if (!fits(&loop_program.scalars[s], problem->scalars[s]))
            return refuse("%s = %lld does not fit its type", loop_program.scalars[s].name,
                          (long long)problem->scalars[s].whole);
    for (size_t a = 0; a <= loop_program.array_count; a++)
        RETURN_IF_FAILED(measure_array(problem, a, extents[a]));
    return problem->arrays[loop_program.array_count].bytes <= MAX_RESULT_BYTES
               ? NULL
               : refuse("the function's result is past the limit of %d bytes", MAX_RESULT_BYTES);
}

static const char *read_kept(Problem *problem, const char *names) {
    for (size_t length = 0; *names; names += length + (names[length] == ',')) {
        size_t a = 0;
        length = strcspn(names, ",");
        ShortString name = short_string("%.*s", (int)length, names);
        while (a < loop_program.array_count && !same(loop_program.arrays[a].name, name.text))
            a++;
        if (a == loop_program.array_count)
            return refuse(
                "--keep takes all, or the names of the function's arrays, and '%s' is none",
                name.text);
        if (loop_program.arrays[a].is_work)
            return refuse("--keep %s: a work array is never copied anyway", name.text);
        problem->arrays[a].is_kept = true;
    }
    return NULL;
}

const char *problem_read(Problem *problem, const BeRequest *request) {
    size_t steps = (size_t)be_tried_value(LOOP_USUAL_STEPS);
    RETURN_IF_FAILED(
        count_option(request, loop_program.scalars[LOOP_STEPS].name, 1, MAX_STEPS, &steps));
    *problem = (Problem){.scalars = {{.whole = (int64_t)request->size}, {.whole = (int64_t)steps}},
                         .given = {[LOOP_SIZE] = true, [LOOP_STEPS] = true},
                         .input_count = request->input_count,
                         .inputs = request->inputs,
                         .seed = request->seed};
    for (size_t s = LOOP_STEPS + 1; s < loop_program.scalar_count; s++) {
        const char *text = be_option(request, loop_program.scalars[s].name, NULL);
        problem->given[s] = text;
        if (text)
            RETURN_IF_FAILED(read_scalar(&loop_program.scalars[s], text, &problem->scalars[s]));
    }
    take_extents(problem);
    for (size_t s = 0; s < loop_program.scalar_count; s++) {
        const char *name = loop_program.scalars[s].name;
        if (!problem->given[s] && !loop_program.scalars[s].has_default)
            return refuse("%s: %s has no value: add set(%s = ...) to the #pragma breakeven, or "
                          "give --set %s=VALUE",
                          loop_program.file, name, name, name);
    }
    RETURN_IF_FAILED(read_kept(problem, be_option(request, LOOP_KEPT_OPTION, "")));
    return measure(problem);
}

const char *problem_resize(Problem *resized, const Problem *problem, size_t size, size_t steps) {
    *resized = *problem;
    resized->scalars[LOOP_SIZE].whole = (int64_t)size;
    resized->scalars[LOOP_STEPS].whole = (int64_t)steps;
    return measure(resized);
}

uint64_t problem_kind(const Problem *problem) {
    uint64_t kind = problem->seed;
    for (size_t s = LOOP_STEPS + 1; s < loop_program.scalar_count; s++)
        kind = random_bits(kind, problem->given[s] ? (uint64_t)problem->scalars[s].whole + 1 : 0);
    for (size_t i = 0; i < problem->input_count; i++)
        kind = random_bits(kind, (uintptr_t)problem->inputs[i]);
    return kind;
}

uint64_t problem_key(const Problem *problem) {
    return random_bits(random_bits(problem_kind(problem), problem_size(problem)),
                       problem_steps(problem));
}

/* Code that was never seen to run might write to any array that is not const. */
static unsigned roles_of(const Profile *profile, size_t a) {
    const LoopArray *array = &loop_program.arrays[a];
    if (array->is_work || array->is_const)
        return array->is_const ? BE_IN : 0;
    if (!profile->arrays[a].is_written)
        return profile->has_unseen_writes ? BE_IN | BE_OUT : BE_IN;
    return profile->arrays[a].needs_content ? BE_IN | BE_OUT : BE_OUT;
}

static bool can_slice(const Problem *problem) {
    bool can = !problem->profile.cannot_be_sliced && problem_steps(problem) == 1 &&
               loop_program.array_count <= BE_MAX_BUFFERS;
    for (size_t a = 0; a < loop_program.array_count; a++)
        can &= problem->arrays[a].roles == BE_IN ||
               (problem->arrays[a].roles && !problem->profile.arrays[a].crosses_rows &&
                !problem->arrays[a].is_kept);
    return can;
}

/* The harness always reads back an output that is not per item, so all that can be are marked. */
static void mark_per_item(const Problem *problem, BeProblem *described) {
    for (size_t b = 0; b < described->buffer_count; b++) {
        size_t items = described->items, bytes = described->buffer_bytes[b];
        bool is_array = described->buffer_dtypes[b];
        if (described->buffer_roles[b] & BE_MODEL)
            continue;
        if (described->is_whole ? bytes >= items && (!is_array || bytes % items == 0)
                                : !problem->profile.arrays[b].crosses_rows) {
            described->buffer_roles[b] |= BE_PER_ITEM;
            described->buffer_bytes[b] = (bytes + items - 1) / items;
        }
    }
}

/* Each array has a buffer of its own while there are enough. Else those of one role share one. */
void problem_lay_out(Problem *problem, BeProblem *described) {
    size_t copied = 0;
    for (size_t a = 0; a < loop_program.array_count; a++) {
        problem->arrays[a].roles = roles_of(&problem->profile, a);
        copied += problem->arrays[a].roles != 0;
    }
    for (size_t a = 0; a < loop_program.array_count; a++) {
        Array *array = &problem->arrays[a];
        size_t b = copied > BE_MAX_BUFFERS ? 0 : described->buffer_count;
        if (!array->roles) {
            array->buffer = NO_BUFFER;
            array->offset = problem->work_bytes + ALIGNMENT;
            problem->work_bytes += with_gap(array->bytes);
            continue;
        }
        unsigned roles = array->roles | (array->is_kept ? BE_MODEL : 0);
        while (b < described->buffer_count && described->buffer_roles[b] != roles)
            b++;
        if (b == described->buffer_count) {
            be_add_buffer(described, roles, 0);
            described->buffer_dtypes[b] = fields_dtype(a);
        } else {
            array->offset = with_gap(described->buffer_bytes[b]);
            described->buffer_dtypes[b] = 0;
        }
        array->buffer = (int)b;
        described->buffer_bytes[b] = array->offset + array->bytes;
        if (array->roles & BE_OUT && !described->result_columns)
            described->result_columns = array->elements / (size_t)array->extents[0];
    }
    described->result_columns *= described->result_columns > 1;
    described->is_whole = !can_slice(problem);
    mark_per_item(problem, described);
}

void problem_find_in_buffers(const Problem *problem, void *const *buffers, void *work,
                             void **arrays) {
    for (size_t a = 0; a < loop_program.array_count; a++) {
        const Array *array = &problem->arrays[a];
        char *start = array->buffer == NO_BUFFER ? work : buffers[array->buffer];
        arrays[a] = start ? start + array->offset : NULL;
    }
}

void problem_find_in_block(const Problem *problem, void *block, void **arrays) {
    for (size_t a = 0; a < loop_program.array_count; a++)
        arrays[a] = (char *)block + problem->arrays[a].block_offset;
}

ShortString problem_name_element(const Problem *problem, size_t array, size_t element) {
    ShortString name = short_string("%s", loop_program.arrays[array].name);
    size_t stride = problem->arrays[array].elements;
    for (size_t d = 0; d < loop_program.arrays[array].rank; d++) {
        stride /= (size_t)problem->arrays[array].extents[d];
        APPEND(name.text, "[%zu]", element / stride);
        element %= stride;
    }
    return name;
}
