#include "outlook.h"

#include <math.h>

/* An estimate this near to 1 is no verdict. */
static const double too_close = 1.1;

Winner likely_winner(double speedup) {
    return speedup > too_close ? WINNER_GPU : speedup < 1 / too_close ? WINNER_CPU : WINNER_TIE;
}

Interval speedup_of(double cpu_s, Interval gpu_s) {
    return (Interval){cpu_s / gpu_s.value, cpu_s / gpu_s.high, cpu_s / gpu_s.low};
}

double program_gain(const Proposal *proposal, double speedup) {
    double share = isnan(proposal->share) ? 1 : proposal->share;
    return 1 / (1 - share + share / speedup);
}

/* Data that stays on the GPU still makes the trip once. */
Outlook outlook_of(const Analysis *machine, const Proposal *proposal) {
    Outlook outlook = {.machine = machine,
                       .proposal = proposal,
                       .forecast = forecast_loop(&machine->model, proposal->loop),
                       .start_s = fmax(0, machine->model.context_s)};
    const Interval *warm_s = outlook.forecast.call_s;
    Mode ordinary = outlook.forecast.ordinary;
    FOR_EACH_MODE (mode, ON_GPU) {
        double trip_s =
            mode_has(mode, MOVES_DATA) ? 0 : warm_s[ordinary].value - warm_s[mode].value;
        double share_s = isnan(proposal->calls) ? 0 : (outlook.start_s + trip_s) / proposal->calls;
        outlook.gpu_s[mode] = (Interval){warm_s[mode].value + share_s, warm_s[mode].low + share_s,
                                         warm_s[mode].high + share_s};
    }
    outlook.winner = likely_winner(proposal->loop.cpu_s / outlook.gpu_s[ordinary].value);
    bool turned = outlook.winner != WINNER_GPU &&
                  likely_winner(proposal->loop.cpu_s / warm_s[ordinary].value) == WINNER_GPU;
    outlook.cause = turned ? CAUSE_START_UP : outlook.forecast.cause;
    return outlook;
}

double growth_that_wins(const Outlook *outlook, Growing part) {
    for (int power = 1; power <= 20; power++) {
        double factor = exp2(power);
        Loop loop = outlook->proposal->loop;
        loop.bytes_in *= part == GROWING_ALL ? factor : 1;
        loop.bytes_out *= part == GROWING_ALL ? factor : 1;
        loop.items *= part != GROWING_WORK ? factor : 1;
        loop.cpu_s *= part != GROWING_ITEMS ? factor : 1;
        loop.flops *= part != GROWING_ITEMS ? factor : 1;
        Forecast grown = forecast_loop(&outlook->machine->model, loop);
        if (likely_winner(loop.cpu_s / grown.call_s[grown.ordinary].value) == WINNER_GPU)
            return factor;
    }
    return 0;
}
