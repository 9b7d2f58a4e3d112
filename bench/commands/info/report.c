#include "report.h"

#include "report/escape.h"

#include <math.h>
#include <stdlib.h>

/* A version such as 9.0 stays text. */
static double number_of(const MetadataEntry *entry) {
    bool text = same(entry->key, "compute_capability") || same(entry->key, "driver") ||
                same(entry->key, "commit") || same(entry->key, "host") ||
                starts_with(entry->key, "env_");
    char *end = NULL;
    double number = strtod(entry->value, &end);
    return text || *end ? NAN : number;
}

static MetadataEntry for_people(MetadataEntry entry) {
    double number = number_of(&entry);
    ShortString formatted = strstr(entry.key, "_flops")       ? format_rate(number, "FLOP")
                            : strstr(entry.key, "_bandwidth") ? format_rate(number, "B")
                                                              : short_string("%s", "");
    if (isnan(number))
        return entry;
    if (formatted.text[0])
        SET_TEXT(entry.value, "%s", formatted.text);
    else if (strstr(entry.key, "_bytes") && number >= 1024)
        APPEND(entry.value, " (%s)", format_bytes(number).text);
    return entry;
}

static void print_members(FILE *out, const Results *part) {
    const MetadataEntry *metadata = part->rows[TABLE_METADATA];
    for (size_t i = 0; i < part->counts[TABLE_METADATA]; i++) {
        fputs(i ? ", " : "", out);
        json_print_text(out, metadata[i].key);
        fputs(": ", out);
        if (isnan(number_of(&metadata[i])))
            json_print_text(out, metadata[i].value);
        else
            json_print_number(out, number_of(&metadata[i]));
    }
}

static void print_json(FILE *out, const Results *parts, size_t gpu_count) {
    fputc('{', out);
    print_members(out, parts);
    fputs(",\n\"gpus\": [", out);
    for (size_t i = 1; i <= gpu_count; i++) {
        fputs(i > 1 ? ",\n{" : "\n{", out);
        print_members(out, &parts[i]);
        fputc('}', out);
    }
    fputs("]}\n", out);
}

bool print_inventory(FILE *out, const Results *parts, size_t gpu_count, Format format,
                     Error *error) {
    if (format == FORMAT_JSON) {
        print_json(out, parts, gpu_count);
        return true;
    }
    Table table = table_start("key|value");
    for (size_t part = 0; part <= gpu_count; part++) {
        const MetadataEntry *metadata = parts[part].rows[TABLE_METADATA];
        ShortString prefix = part ? short_string("gpu%zu_", part - 1) : short_string("%s", "");
        for (size_t cell = 0; cell < 2 && part > 0 && format == FORMAT_TABLE; cell++)
            table_text(&table, "");
        for (size_t i = 0; i < parts[part].counts[TABLE_METADATA]; i++) {
            MetadataEntry entry = format == FORMAT_TABLE ? for_people(metadata[i]) : metadata[i];
            table_text(&table, short_string("%s%s", prefix.text, entry.key).text);
            table_text(&table, entry.value);
        }
    }
    return table_finish(&table, out, format, error);
}
