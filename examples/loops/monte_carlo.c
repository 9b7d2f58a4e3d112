/* The price of a European call, as the mean payoff of n random paths. Nothing need be copied. */
#include <math.h>
#include <stdint.h>

/* A number in (0, 1) from a counter, so that no iteration waits for another's random state. */
static float uniform(uint32_t counter) {
    counter = (counter ^ counter >> 16) * 0x7FEB352DU;
    counter = (counter ^ counter >> 15) * 0x846CA68BU;
    return ((float)(int)(counter >> 9) + 0.5F) / (1 << 23);
}

#pragma breakeven size(n = 1 << 22) set(spot = 100, strike = 105, rate = 0.03, volatility = 0.2)
float price(int n, float spot, float strike, float rate, float volatility) {
    float drift = rate - volatility * volatility / 2, payoffs = 0;
#pragma omp parallel for reduction(+ : payoffs)
    for (int i = 0; i < n; i++) {
        uint32_t counter = 2 * (uint32_t)i;
        float normal = sqrtf(-2 * logf(uniform(counter))) * cosf(6.2831853F * uniform(counter + 1));
        payoffs += fmaxf(spot * expf(drift + volatility * normal) - strike, 0);
    }
    return expf(-rate) * payoffs / (float)n;
}
