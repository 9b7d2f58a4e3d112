#include "crossing.h"

#include <math.h>

/* A tie spans sizes at least TIE_SPAN-fold apart, and no side leads in it by over `tie_ratio`. */
enum { TIE_SPAN = 2 };
static const double tie_ratio = 1.15;

Winner winner_of(Interval speedup, double level) {
    if (isnan(speedup.value))
        return WINNER_NONE;
    if (speedup.low > level)
        return WINNER_GPU;
    return speedup.high < level ? WINNER_CPU : WINNER_TIE;
}

Winner likely_winner(double speedup) {
    static const double too_close = 1.1;
    return speedup > too_close ? WINNER_GPU : speedup < 1 / too_close ? WINNER_CPU : WINNER_TIE;
}

double crossing_guess(const Curve *curve, Mode mode, double level, Crossing crossing) {
    double sum = 0, count = 0;
    const Point *before = NULL;
    FOR_EACH_POINT (point, curve) {
        double here = log(point->speedup[mode].value / level);
        if (point->position < crossing.low || point->position > crossing.high || isnan(here))
            continue;
        double there = before ? log(before->speedup[mode].value / level) : here;
        if (before && (there < 0) != (here < 0)) {
            double from = log((double)before->position), to = log((double)point->position);
            sum += from + (to - from) * there / (there - here);
            count++;
        }
        before = point;
    }
    return exp(sum / count);
}

static Winner winner_with_margin(Interval speedup, double level, double margin) {
    return winner_of(
        (Interval){speedup.value, speedup.low / (1 + margin), speedup.high * (1 + margin)}, level);
}

/* What one pass along a curve sees. Positions are 0 where there is none. */
typedef struct {
    size_t first, last, first_won, last_won;
    Winner first_winner, last_winner; /* ties aside */
    size_t changes, before_first_change, after_last_change;
} LeadChanges;

static LeadChanges find_lead_changes(const Curve *curve, Mode mode, double level, double margin) {
    LeadChanges leads = {0};
    FOR_EACH_POINT (point, curve) {
        Winner winner = winner_with_margin(point->speedup[mode], level, margin);
        if (winner == WINNER_NONE)
            continue;
        if (leads.first == 0)
            leads.first = point->position;
        leads.last = point->position;
        if (winner == WINNER_TIE)
            continue;
        if (leads.first_winner == WINNER_NONE) {
            leads.first_winner = winner;
            leads.first_won = point->position;
        } else if (winner != leads.last_winner) {
            if (leads.changes++ == 0)
                leads.before_first_change = leads.last_won;
            leads.after_last_change = point->position;
        }
        leads.last_winner = winner;
        leads.last_won = point->position;
    }
    return leads;
}

/* Whether the bracket is wide because the sides are tied, and not from noise or too few points. */
static bool stays_tied(const Curve *curve, Mode mode, double level, Crossing crossing) {
    size_t first = 0, last = 0;
    FOR_EACH_POINT (point, curve) {
        Interval speedup = point->speedup[mode];
        if (point->position < crossing.low || point->position > crossing.high ||
            winner_of(speedup, level) != WINNER_TIE)
            continue;
        if (fmax(speedup.value / level, level / speedup.value) > tie_ratio)
            return false;
        first = first ? first : point->position;
        last = point->position;
    }
    return first > 0 && last >= TIE_SPAN * first;
}

Crossing crossing_find(const Curve *curve, Mode mode, double level, double margin) {
    LeadChanges leads = find_lead_changes(curve, mode, level, margin);
    Crossing crossing = {OUTCOME_UNCLEAR, leads.first, leads.last, NAN, false};
    if (leads.first == 0) {
        crossing.outcome = OUTCOME_NONE;
    } else if (leads.changes > 0) {
        bool simple = leads.changes == 1 && leads.last_winner == WINNER_GPU;
        crossing = (Crossing){simple ? OUTCOME_CROSSES : OUTCOME_SEVERAL, leads.before_first_change,
                              leads.after_last_change, NAN, false};
        crossing.best_guess = simple ? crossing_guess(curve, mode, level, crossing) : NAN;
    } else if (leads.last_winner != WINNER_NONE) {
        /* Ties before the GPU's first win contain the break-even. Ties before the CPU's first win
         * are compatible with `never`, since small sizes favour the CPU. */
        bool gpu = leads.last_winner == WINNER_GPU;
        if (gpu && leads.first_won != leads.first)
            crossing.high = leads.first_won;
        else if (leads.last_won != leads.last)
            crossing.low = leads.last_won;
        else
            crossing.outcome = gpu ? OUTCOME_ALWAYS : OUTCOME_NEVER;
    }
    crossing.is_tie =
        (crossing.outcome == OUTCOME_CROSSES || crossing.outcome == OUTCOME_UNCLEAR) &&
        stays_tied(curve, mode, level, crossing);
    return crossing;
}
