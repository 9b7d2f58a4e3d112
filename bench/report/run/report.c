#include "report.h"

#include "data.h"
#include "page.h"
#include "precisions.h"
#include "report/figures/figures.h"
#include "report/figures/map.h"
#include "support/macros.h"

#include <stdlib.h>

static bool draw(Gallery *gallery, const Analysis *analysis, const char *folder,
                 Error *plot_error) {
    gallery_open(gallery, folder);
    figures_of_map(gallery, analysis);
    figures_of_machine(gallery, analysis);
    figures_of_precisions(gallery, analysis);
    FOR_EACH_CURVE (curve, analysis)
        figures_of_curve(gallery, analysis, curve);
    return gallery_draw(gallery, plot_error);
}

bool report_write(const Analysis *analysis, const char *folder, Error *plot_error, Error *error) {
    static const struct {
        const char *file;
        Table (*build)(const Analysis *);
    } tables[] = {{"breakeven.csv", breakeven_data},
                  {"headline.csv", headline_data},
                  {"speedups.csv", speedup_data},
                  {"roofs.csv", roof_data},
                  {"accuracy.csv", accuracy_data}};

    if (!folder_create(folder, error))
        return false;
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        if (!table_save(tables[i].build(analysis), path_join(folder, tables[i].file).text, error))
            return false;
    Gallery *gallery = malloc(sizeof *gallery);
    if (!gallery)
        return FAIL_MEMORY(error);
    bool drawn = draw(gallery, analysis, folder, plot_error);
    bool written =
        page_write(analysis, drawn ? gallery : NULL, path_join(folder, "report.html").text, error);
    free(gallery);
    return written;
}
