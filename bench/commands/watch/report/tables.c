#include "tables.h"

#include "commands/watch/analysis/cupy.h"
#include "suggestions.h"

#include <math.h>

static const double least_share = 0.01, least_part_share = 0.02, least_unforecast_share = 0.05;
/* Two samples or fewer tell nothing. */
static const double least_part_s = 0.02;

static LongString parts_of(const Gains *gains, const PackageTime *package, size_t most) {
    const Breakdown *breakdown = gains->breakdown;
    double least_s = fmax(least_part_s, least_part_share * gains->recording->program.wall_s);
    LongString parts = {""};
    for (const WorkTime *work = breakdown->works;
         work < breakdown->works + breakdown->work_count && most > 0; work++) {
        if (!same(work->package_name.text, package->name.text) || !work->label.text[0] ||
            work->seconds < least_s)
            continue;
        APPEND(parts.text, "%s%s %s", parts.text[0] ? ", " : "", work->label.text,
               share_of(gains, work->seconds).text);
        most--;
    }
    if (package->package->route == ROUTE_INTERPRETER)
        SET_TEXT(parts.text, "imports, and lines of Python");
    return parts;
}

size_t package_rows(const Gains *gains, size_t most_parts, PackageRow rows[MAX_PACKAGE_ROWS]) {
    const Breakdown *breakdown = gains->breakdown;
    double least_s = least_share * gains->recording->program.wall_s, rest_s = 0;
    size_t count = 0;
    for (size_t i = 0; i < breakdown->package_count; i++) {
        const PackageTime *package = &breakdown->packages[i];
        if (package->seconds >= fmax(least_s, i == 0 ? 0 : least_part_s) &&
            count < MAX_PACKAGE_ROWS - 2)
            rows[count++] = (PackageRow){package->name.text, package->seconds,
                                         parts_of(gains, package, most_parts), false};
        else
            rest_s += package->seconds;
    }
    if (rest_s >= least_s)
        rows[count++] = (PackageRow){"others", rest_s, {""}, false};
    if (breakdown->unseen_s >= least_s)
        rows[count++] = (PackageRow){
            "not seen", breakdown->unseen_s, {"waiting, or in the operating system"}, true};
    if (breakdown->unseen_s >= least_s && !gains->recording->program.is_sampled)
        SET_TEXT(rows[count - 1].parts.text, "this system does not allow sampling");
    return count;
}

static bool is_listed(const Gains *gains, const Site *site, SiteKind kind) {
    if (site->kind != kind || site->cpu_s < least_share * gains->recording->program.wall_s)
        return false;
    if (kind == SITE_REGION)
        return site_package(site)->route == ROUTE_OWN_CODE;
    bool has_forecast = !isnan(gains->sites[site - gains->recording->sites].gpu_s);
    bool is_sklearns = site->by_numpy && gains->breakdown->over_numpy == sklearn_package;
    return has_forecast ||
           (site_is_users_call(site) && !is_sklearns && !cupy_drops_call(site) &&
            site->cpu_s >= least_unforecast_share * gains->recording->program.wall_s);
}

Table calls_table(const Gains *gains, size_t most_rows) {
    Table table = table_start("call|>calls|>CPU|>GPU|>GPU, kept");
    table.footnote =
        "A call is a library routine and its sizes. Times are those of all such calls together, "
        "without start-up. On the GPU each call copies its arrays there and its result back. Kept "
        "is a best case, in which an array that recurs stays on the GPU. A dash means no forecast.";
    for (size_t i = 0; i < gains->recording->count && most_rows > 0; i++) {
        const Site *site = &gains->recording->sites[i];
        const Gain *gain = &gains->sites[i];
        if (!is_listed(gains, site, SITE_LIBRARY))
            continue;
        LongString call = call_in_words(site);
        APPEND(call.text, "%s", gain->is_measured ? " *" : "");
        table_text(&table, call.text);
        table_text(&table, format_count((double)site->calls).text);
        table_text(&table, format_seconds(site->cpu_s).text);
        table_text(&table, seconds_or_dash(gain->gpu_s).text);
        table_text(&table, seconds_or_dash(gain->kept_s).text);
        most_rows--;
    }
    return table;
}

static ShortString bytes_per_call(const Site *site, double bytes) {
    return isnan(bytes) ? short_string("-") : format_bytes(bytes / (double)site->calls);
}

#define REGION_TERMS                                                                               \
    "A region is a parallel loop or block. Times are those of one call. To gain anything, its "    \
    "work on the GPU and its copies must take less than \"to beat\"."

Table regions_table(const Gains *gains, size_t most_rows) {
    bool has_bytes = gains->recording->program.bytes != BYTES_UNASKED;
    Table table =
        table_start(has_bytes ? "region|>calls|>threads|>CPU|>touches|>before it|>copies|>to beat"
                              : "region|>calls|>threads|>CPU|>to beat");
    table.footnote = has_bytes ? REGION_TERMS " Here that has the copies taken off already. The "
                                              "bytes are those that it touches, and those that "
                                              "the serial code before it does."
                               : REGION_TERMS;
    for (size_t i = 0; i < gains->recording->count && most_rows > 0; i++) {
        const Site *site = &gains->recording->sites[i];
        const Gain *gain = &gains->sites[i];
        double calls = (double)site->calls;
        if (!is_listed(gains, site, SITE_REGION))
            continue;
        table_text(&table, function_in_short(site->name).text);
        table_text(&table, format_count(calls).text);
        table_number(&table, site->threads ? (double)site->threads : NAN);
        table_text(&table, format_seconds(site->cpu_s / calls).text);
        if (has_bytes) {
            table_text(&table, bytes_per_call(site, site->bytes_in).text);
            table_text(&table, bytes_per_call(site, site->serial_bytes_in).text);
            table_text(&table, seconds_or_dash(gain->copies_s / calls).text);
        }
        table_text(&table,
                   gain->to_beat_s > 0 ? format_seconds(gain->to_beat_s / calls).text : "none can");
        most_rows--;
    }
    return table;
}
