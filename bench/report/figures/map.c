#include "map.h"

#include "core/analysis/curves/interpolation.h"
#include "core/analysis/curves/zones.h"
#include "figures.h"
#include "report/wording.h"
#include "support/macros.h"

#include <math.h>

const char map_topic[] = "who-wins";

enum { MAX_ROWS = 100 };

static const struct {
    const char *title;
    Colour colour;
} kinds[ZONE_KINDS] = {[ZONE_CPU] = {"the CPU wins", ORANGE},
                       [ZONE_KEPT] = {"the GPU, if the data is kept there", SKY},
                       [ZONE_COPIES] = {"the GPU, with tuned copies paid", BLUE},
                       [ZONE_UNCLEAR] = {"too close to call", GREY}};

typedef struct {
    const Curve *curves[MAX_ROWS];
    size_t count;
    bool by_time;
} Map;

static double place_of(const Map *map, const Curve *curve, double position) {
    return map->by_time ? cpu_time_at(curve, position) : position;
}

static void add_zones(Plot *plot, const Map *map, ZoneKind kind, Span *span) {
    plot_series(plot, kinds[kind].title, kinds[kind].colour);
    for (size_t row = 0; row < map->count; row++) {
        const Curve *curve = map->curves[row];
        Zones zones = zones_of(curve);
        /* A small size may take longer than the next, and a row must not turn back. */
        double from = zones.count ? place_of(map, curve, zones.zones[0].from) : NAN;
        for (const Zone *zone = zones.zones; zone < zones.zones + zones.count; zone++) {
            double to = fmax(from, place_of(map, curve, zone->to));
            if (zone->kind == kind)
                plot_row(plot, from, (double)row, from, to, "");
            *span = (Span){fmin(span->low, from), fmax(span->high, to)};
            from = to;
        }
    }
}

static void add_brackets(Plot *plot, const Map *map) {
    static const Mode marked[] = {MODE_RESIDENT, MODE_TUNED};
    plot_series(plot, "bracket", BLACK);
    for (size_t row = 0; row < map->count; row++) {
        const Curve *curve = map->curves[row];
        for (size_t i = 0; i < COUNT_OF(marked); i++) {
            Crossing crossing = curve->crossings[marked[i]];
            if (crossing.outcome == OUTCOME_CROSSES)
                plot_row(plot, place_of(map, curve, crossing.best_guess), (double)row,
                         place_of(map, curve, (double)crossing.low),
                         place_of(map, curve, (double)crossing.high), "");
        }
    }
    fprintf(plot->script, "marked = %d\n", plot->rows > 0);
}

static void add_map(Gallery *gallery, const Map *map) {
    Span span = {INFINITY, 0};
    Plot plot;
    if (!plot_open_rows(&plot, gallery, map->by_time ? "map-by-time" : "map-by-size",
                        map->by_time ? "Who wins, by how long the CPU takes" : "Who wins, by size",
                        map->count))
        return;
    plot.figure->claim = map_topic;
    APPEND(plot.figure->caption, "%s",
           map->by_time
               ? "The same, against the time of one call of the best CPU code. That makes "
                 "the workloads comparable."
               : "Each bar covers the sizes that were measured both ways. A black line is a "
                 "break-even's bracket. The table says what each size counts.");
    if (map->count == MAX_ROWS)
        APPEND(plot.figure->caption, " Only the first %d workloads are drawn.", MAX_ROWS);
    for (ZoneKind kind = 0; kind < ZONE_KINDS; kind++)
        add_zones(&plot, map, kind, &span);
    add_brackets(&plot, map);
    for (size_t row = 0; row < map->count; row++)
        plot_row_label(&plot, row, curve_label(map->curves[row]).text);
    plot_axis(&plot, 'x', map->by_time ? "the CPU’s time for one call" : "size",
              widened(span, 1.1, 1.1), map->by_time ? format_seconds : format_count);
    plot_close(&plot, "map.gp");
}

void figures_of_map(Gallery *gallery, const Analysis *analysis) {
    Map map = {0};
    FOR_EACH_CURVE (curve, analysis)
        if (is_headline(analysis, curve) && zones_of(curve).count > 0 && map.count < MAX_ROWS)
            map.curves[map.count++] = curve;
    if (map.count == 0)
        return;
    add_map(gallery, &map);
    map.by_time = true;
    add_map(gallery, &map);
}
