#include "report.h"

#include "verdicts.h"

bool report_write(const Analysis *analysis, const char *folder, Error *undrawn, Error *error) {
    static const struct {
        const char *file;
        Table (*build)(const Analysis *);
    } tables[] = {{"breakeven.csv", breakeven_data},
                  {"speedups.csv", speedup_data},
                  {"roofs.csv", roof_data}};
    *undrawn = (Error){EXIT_DONE, ""};
    if (!folder_create(folder, error))
        return false;
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        Table table = tables[i].build(analysis);
        if (!table_save(&table, path_join(folder, tables[i].file).text, error))
            return false;
    }
    return true;
}
