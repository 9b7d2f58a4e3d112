#include "sampled.h"

#include "support/symbols.h"

/* Functions are looked up only in a file with this share of the wall time. */
static const double worth_naming = 0.02;

static bool add_file(const Profile *profile, uint32_t file, Recording *recording, Error *error) {
    static uint64_t offsets[MAX_BUCKETS];
    static double seconds[MAX_BUCKETS];
    static Name names[MAX_BUCKETS];
    const char *path = file ? profile->mappings.files[file] : "";
    size_t count = 0;
    double total_s = 0;
    for (const SampleBucket *bucket = profile->buckets; bucket < profile->buckets + MAX_BUCKETS;
         bucket++) {
        if (!bucket->samples || bucket->location.file != file)
            continue;
        offsets[count] = bucket->location.offset;
        names[count].text[0] = '\0';
        total_s += seconds[count++] = (double)bucket->samples / SAMPLES_PER_SECOND;
    }
    if (file && count > 0 && total_s > worth_naming * recording->program.wall_s)
        name_functions(path, offsets, count, names);
    for (size_t i = 0; i < count; i++) {
        Site site = site_empty(SITE_OTHER);
        site.cpu_s = site.summed_s = seconds[i];
        SET_TEXT(site.name, "%s",
                 names[i].text[0] ? names[i].text
                 : file           ? path_last_name(path)
                                  : "code in no file");
        SET_TEXT(site.library, "%s", path);
        /* OpenBLAS's idle threads call this without end. */
        if (!strstr(site.name, "sched_yield") && !recording_add(recording, &site, error))
            return false;
    }
    return true;
}

/* Threads that ran side by side have more samples than there was time. Between calls, a
 * watched library's threads do nothing but spin and wait. */
bool sampled_add(const Profile *profile, const Monitor *monitor, Recording *recording,
                 Error *error) {
    size_t first = recording->count;
    double unexplained_s = recording_unexplained_s(recording), sampled_s = 0;
    for (uint32_t file = 0; file <= profile->mappings.file_count; file++)
        if ((!file || !monitor_watches_file(monitor, profile->mappings.files[file])) &&
            !add_file(profile, file, recording, error))
            return false;
    for (size_t i = first; i < recording->count; i++)
        sampled_s += recording->sites[i].cpu_s;
    for (size_t i = first; i < recording->count && sampled_s > unexplained_s; i++)
        recording->sites[i].cpu_s *= unexplained_s / sampled_s;
    return true;
}
