#include "diagnosis.h"

#include <math.h>

#define SAY(...) APPEND(text.text, __VA_ARGS__)

static const struct {
    const char *name, *label, *change;
} words[ROW_COUNT] = {
    [ROW_KEPT] = {"kept", "the kernel alone",
                  "If your data does stay on the GPU, nothing. If not, your clock leaves out the "
                  "copies, so time them too."},
    [ROW_GOOD_PORT] = {"good-port", "a good port",
                       "Little is left in the port itself. Keep the data on the GPU from call to "
                       "call, or make the calls larger."},
    [ROW_PLAIN_COPIES] = {"plain-copies", "a good kernel with plain copies",
                          "Keep the data on the GPU from call to call; or else copy it through "
                          "pinned buffers that you allocate once."},
    [ROW_PLAIN_KERNEL] = {"plain-kernel", "a first port with a plain kernel",
                          "Call the vendor's library in place of your own kernel, or tune it."},
    [ROW_MANAGED] = {"managed", "managed memory",
                     "Copy whole arrays, or prefetch them, so that no page moves on demand."},
    [ROW_COPIES_EACH_STEP] = {"copies-each-step", "copies on every step",
                              "Copy once before the steps, and once after them."},
    [ROW_LAUNCH_EACH_ITEM] = {"launch-each-item", "a launch for each item",
                              "Move the loop over the items into one launch, or one batched call."},
    [ROW_START_UP] = {"start-up", "a first call with its start-up",
                      "Time a second call, as a process starts the GPU only once. If yours makes "
                      "few calls, leave them on the CPU."},
    [ROW_BEST_CPU] = {"best-cpu", "the best CPU code", NULL},
    [ROW_ONE_THREAD] = {"one-thread", "tuned CPU code on one thread", NULL},
    [ROW_PLAIN_THREADS] = {"plain-threads", "a plain CPU loop on several threads", NULL},
    [ROW_PLAIN_SERIAL] = {"plain-serial", "a plain serial CPU loop", NULL},
};

typedef struct {
    const Answer *answer;
    UserTimes times;
    PortRow rows[ROW_COUNT];
    RowKind gpu_row, cpu_row; /* GPU_ROW_COUNT and ROW_COUNT if there is none */
    RowKind quicker, slower;  /* the GPU's nearest rows on either side; likewise */
} Diagnosis;

static Diagnosis diagnose(const Answer *answer, CaseScale scale, UserTimes times) {
    Diagnosis found = {answer, times, .quicker = GPU_ROW_COUNT, .slower = GPU_ROW_COUNT};
    const PortRow *rows = found.rows;
    port_rows_of(answer, scale, found.rows);
    found.gpu_row = row_resembled(rows, 0, GPU_ROW_COUNT, times.gpu_s);
    found.cpu_row = row_resembled(rows, ROW_BEST_CPU, ROW_COUNT, times.cpu_s);
    for (RowKind kind = 0; kind < GPU_ROW_COUNT; kind++) {
        double seconds = rows[kind].seconds;
        if (seconds <= times.gpu_s &&
            (found.quicker == GPU_ROW_COUNT || seconds > rows[found.quicker].seconds))
            found.quicker = kind;
        if (seconds > times.gpu_s &&
            (found.slower == GPU_ROW_COUNT || seconds < rows[found.slower].seconds))
            found.slower = kind;
    }
    return found;
}

static ShortString row_in_words(const Diagnosis *found, RowKind kind) {
    return short_string("%s (%s)", words[kind].label,
                        format_seconds(found->rows[kind].seconds).text);
}

static LongString resemblance(const Diagnosis *found) {
    double seconds = found->times.gpu_s;
    LongString text = {""};
    SAY("Your %s ", format_seconds(seconds).text);
    if (found->gpu_row != GPU_ROW_COUNT)
        SAY("resembles %s.", row_in_words(found, found->gpu_row).text);
    else if (found->quicker == GPU_ROW_COUNT)
        SAY("matches no row: it is quicker than %s.", row_in_words(found, found->slower).text);
    else if (found->slower == GPU_ROW_COUNT)
        SAY("matches no row: it is slower than even %s.", row_in_words(found, found->quicker).text);
    else
        SAY("matches no row: it lies between %s and %s.", row_in_words(found, found->quicker).text,
            row_in_words(found, found->slower).text);
    for (RowKind kind = 0; kind < GPU_ROW_COUNT; kind++)
        if (kind != found->gpu_row && resembles(found->rows[kind], seconds))
            SAY(" It also fits %s.", row_in_words(found, kind).text);
    return text;
}

static LongString good_port(const Diagnosis *found) {
    double good_s = found->rows[ROW_GOOD_PORT].seconds, cpu_s = found->rows[ROW_BEST_CPU].seconds,
           kept_s = found->rows[ROW_KEPT].seconds;
    LongString text = {""};
    if (isnan(good_s))
        SAY("A good port's copies were not measured at this size.");
    else
        SAY("A good port takes %s.", format_seconds(good_s).text);
    if (!isnan(kept_s))
        SAY(" With the data kept on the GPU it takes %s.", format_seconds(kept_s).text);
    SAY(" The best CPU code takes %s%s.", format_seconds(cpu_s).text,
        cpu_s < kept_s   ? ", which no port beats at this size"
        : cpu_s < good_s ? ", so even a good port loses"
                         : "");
    return text;
}

static const char *first_change(const Diagnosis *found) {
    if (found->gpu_row == ROW_GOOD_PORT && isnan(found->rows[ROW_KEPT].seconds))
        return "Little is left in the port itself. Make the calls larger.";
    if (found->gpu_row != GPU_ROW_COUNT)
        return words[found->gpu_row].change;
    if (found->quicker == GPU_ROW_COUNT)
        return "Unless your GPU is that much quicker, your clock stops before it has finished. "
               "Wait for it, as cudaDeviceSynchronize does, and time again.";
    return "Time a second call's upload, kernel and download apart, as nsys does, and ask again "
           "with each.";
}

static LongString own_baseline(const Diagnosis *found) {
    double cpu_s = found->times.cpu_s, good_s = found->rows[ROW_GOOD_PORT].seconds;
    LongString text = {""};
    SAY("Your CPU's %s ", format_seconds(cpu_s).text);
    if (found->cpu_row == ROW_COUNT)
        SAY("matches no row.");
    else
        SAY("resembles %s.", row_in_words(found, found->cpu_row).text);
    SAY(" Against it, your port's speed-up is %s", format_ratio(cpu_s / found->times.gpu_s).text);
    if (!isnan(good_s))
        SAY(", a good port's %s,", format_ratio(cpu_s / good_s).text);
    SAY(" and the best CPU code's %s.",
        format_ratio(cpu_s / found->rows[ROW_BEST_CPU].seconds).text);
    return text;
}

static const char *basis_of(const Diagnosis *found, RowKind kind) {
    if (found->rows[kind].is_worked_out)
        return "worked out";
    return found->answer->is_interpolated ? "interpolated" : "measured";
}

/* 0 for a side whose time was not given. */
static double user_s(const Diagnosis *found, RowKind kind) {
    return kind < GPU_ROW_COUNT ? found->times.gpu_s : found->times.cpu_s;
}

static bool is_listed(const Diagnosis *found, RowKind kind) {
    return !isnan(found->rows[kind].seconds) && user_s(found, kind) > 0;
}

bool diagnosis_print(FILE *out, const Answer *answer, CaseScale scale, UserTimes times,
                     Error *error) {
    Diagnosis found = diagnose(answer, scale, times);
    fputc('\n', out);
    text_print_wrapped(out, "", resemblance(&found).text);
    text_print_wrapped(out, "", good_port(&found).text);
    text_print_wrapped(out, "Change first: ", first_change(&found));
    if (times.cpu_s > 0)
        text_print_wrapped(out, "", own_baseline(&found).text);
    fputc('\n', out);
    Table table = table_start("row|>a call|>yours / this|basis");
    for (RowKind kind = 0; kind < ROW_COUNT; kind++) {
        if (!is_listed(&found, kind))
            continue;
        table_text(&table, words[kind].label);
        table_text(&table, format_seconds(found.rows[kind].seconds).text);
        table_text(&table, format_ratio(user_s(&found, kind) / found.rows[kind].seconds).text);
        table_text(&table, basis_of(&found, kind));
    }
    return table_finish(&table, out, FORMAT_TABLE, error);
}

void diagnosis_fill(AnswerLists *lists, const Answer *answer, CaseScale scale, UserTimes times) {
    Diagnosis found = diagnose(answer, scale, times);
    Table *summary = &lists->diagnosis, *table = &lists->port_rows;
    table_put_text(summary, "resembles",
                   found.gpu_row == GPU_ROW_COUNT ? "none" : words[found.gpu_row].name);
    table_put_text(summary, "cpu_resembles",
                   found.cpu_row != ROW_COUNT ? words[found.cpu_row].name
                   : times.cpu_s > 0          ? "none"
                                              : "");
    table_put_number(summary, "good_port_s", found.rows[ROW_GOOD_PORT].seconds);
    table_put_text(summary, "first_change", first_change(&found));
    table_put_text(summary, "machine",
                   answer->is_stored ? answer->analysis->results.folder.text : "");
    table_put_text(summary, "differs", answer->differs.text);
    *table = table_start("row|time_s|basis");
    for (RowKind kind = 0; kind < ROW_COUNT; kind++) {
        if (!is_listed(&found, kind))
            continue;
        table_text(table, words[kind].name);
        table_number(table, found.rows[kind].seconds);
        table_text(table, basis_of(&found, kind));
    }
}
