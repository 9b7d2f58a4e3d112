#include "map.h"

#include "core/analysis/curves/interpolation.h"
#include "core/analysis/curves/zones.h"
#include "figures.h"
#include "report/wording.h"
#include "support/macros.h"

#include <math.h>

const char map_topic[] = "who-wins";

enum { MAX_ROWS = 100 };

/* The part of ZONE_COPIES in which plain copies are enough. */
enum { ZONE_PLAIN = ZONE_KINDS };

/* In the key's order. Each blue needs less of a port than the one before it. */
static const struct {
    int kind;
    Colour colour;
    const char *title;
} kinds[] = {{ZONE_CPU, ORANGE, "the CPU wins"},
             {ZONE_KEPT, SKY, "GPU, if data is kept there"},
             {ZONE_COPIES, BLUE, "GPU, with tuned copies"},
             {ZONE_PLAIN, NAVY, "GPU, even with plain copies"},
             {ZONE_UNCLEAR, GREY, "too close to call"}};

typedef struct {
    const Curve *curves[MAX_ROWS];
    size_t count;
    bool by_time, has_models, has_unknown;
} Map;

static double place_of(const Map *map, const Curve *curve, double position) {
    return map->by_time ? cpu_time_at(curve, position) : position;
}

/* The positions over which plain copies keep the lead, up to the last that they were measured at.
 * It is empty if they do not lead there. */
static Span plain_lead(const Curve *curve) {
    Crossing crossing = curve->crossings[MODE_PAGEABLE];
    const Point *last = curve_last(curve, MODE_PAGEABLE);
    if (crossing.outcome == OUTCOME_CROSSES)
        return (Span){crossing.best_guess, (double)last->position};
    if (crossing.outcome == OUTCOME_ALWAYS)
        return (Span){(double)crossing.low, (double)last->position};
    if (last && winner_of(last->speedup[MODE_PAGEABLE], 1) == WINNER_GPU)
        return (Span){(double)crossing.high, (double)last->position};
    return (Span){0, 0};
}

static void add_row(Plot *plot, const Map *map, size_t row, int kind, Span *span) {
    const Curve *curve = map->curves[row];
    Zones zones = zones_of(curve);
    Span plain = plain_lead(curve);
    double from = place_of(map, curve, zones.zones[0].from);
    for (const Zone *zone = zones.zones; zone < zones.zones + zones.count; zone++) {
        /* Before, within and after the plain copies' lead. */
        const double ends[] = {fmin(plain.low, zone->to), fmin(plain.high, zone->to), zone->to};
        double reached = zone->from;
        for (size_t part = 0; part < COUNT_OF(ends); part++) {
            if (ends[part] <= reached)
                continue;
            reached = ends[part];
            /* A small size may take longer than the next, and a row must not turn back. */
            double to = fmax(from, place_of(map, curve, reached));
            if (kind == (part == 1 && zone->kind == ZONE_COPIES ? ZONE_PLAIN : (int)zone->kind))
                plot_row(plot, from, (double)row, from, to, "");
            *span = (Span){fmin(span->low, from), fmax(span->high, to)};
            from = to;
        }
    }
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
               : "Each bar covers the sizes that were measured. The darker the blue, the simpler "
                 "the port that wins. The table says what each size counts.");
    if (!map->by_time && map->has_models)
        APPEND(plot.figure->caption, " %s", model_meaning);
    if (!map->by_time && map->has_unknown)
        APPEND(plot.figure->caption, " %s", unknown_meaning);
    if (map->count == MAX_ROWS)
        APPEND(plot.figure->caption, " Only the first %d workloads are drawn.", MAX_ROWS);
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        bool is_unknown = kinds[i].kind == ZONE_UNCLEAR && map->has_unknown;
        plot_series(&plot, is_unknown ? "unknown" : kinds[i].title, kinds[i].colour);
        for (size_t row = 0; row < map->count; row++)
            add_row(&plot, map, row, kinds[i].kind, &span);
    }
    for (size_t row = 0; row < map->count; row++)
        plot_row_label(&plot, row, curve_label(map->curves[row]).text);
    plot_axis(&plot, 'x', map->by_time ? "the CPU’s time for one call" : "size",
              widened(span, 1.1, 1.1), map->by_time ? format_seconds : format_count);
    plot_close(&plot, "map.gp");
}

void figures_of_map(Gallery *gallery, const Analysis *analysis) {
    Map map = {0};
    FOR_EACH_CURVE (curve, analysis) {
        if (!is_headline(analysis, curve) || zones_of(curve).count == 0 || map.count == MAX_ROWS)
            continue;
        map.curves[map.count++] = curve;
        map.has_models |= (curve->traits & TRAIT_SERVES_MODEL) != 0;
        map.has_unknown |= has_unknown(curve->crossings);
    }
    if (map.count == 0)
        return;
    add_map(gallery, &map);
    map.by_time = true;
    add_map(gallery, &map);
}
