#include "sensors.h"

#include <dlfcn.h>
#include <math.h>
#include <stdint.h>

/* NVML's header is often absent. All its calls return 0 for success. */
static void *library, *card;

enum { MAX_CARDS = 64 };
static double busy_before_percent[MAX_CARDS];
static unsigned cards_seen_before;

static bool find(const char *name, void *function_pointer) {
    void *symbol = library ? dlsym(library, name) : NULL;
    memcpy(function_pointer, &symbol, sizeof symbol);
    return symbol != NULL;
}

static bool start(void) {
    int (*initialise)(void) = NULL;
    if (!library)
        library = dlopen("libnvidia-ml.so.1", RTLD_NOW | RTLD_LOCAL);
    return find("nvmlInit_v2", &initialise) && initialise() == 0;
}

/* NVML numbers the cards its own way, and ignores CUDA_VISIBLE_DEVICES. */
void sensors_open(const char *pci_id) {
    int (*by_pci_id)(const char *, void **) = NULL;
    if (!*pci_id || !start() || !find("nvmlDeviceGetHandleByPciBusId_v2", &by_pci_id) ||
        by_pci_id(pci_id, &card) != 0)
        card = NULL;
}

bool sensors_is_open(void) {
    return card != NULL;
}

static bool query(const char *name, void *answer) {
    int (*function)(void *, void *) = NULL;
    return card && find(name, &function) && function(card, answer) == 0;
}

double sensors_read(Sensor sensor) {
    static const char *const names[] = {
        [SENSOR_BUSY_PERCENT] = "nvmlDeviceGetUtilizationRates",
        [SENSOR_LIMIT_WATTS] = "nvmlDeviceGetEnforcedPowerLimit",
        [SENSOR_LINK_GENERATION] = "nvmlDeviceGetCurrPcieLinkGeneration",
        [SENSOR_LINK_LANES] = "nvmlDeviceGetCurrPcieLinkWidth",
        [SENSOR_RATED_GENERATION] = "nvmlDeviceGetMaxPcieLinkGeneration",
        [SENSOR_RATED_LANES] = "nvmlDeviceGetMaxPcieLinkWidth",
    };
    uint64_t millijoules = 0;
    unsigned values[2] = {0}; /* the utilisation comes with the memory's */
    int (*temperature)(void *, int, unsigned *) = NULL;
    if (sensor == SENSOR_JOULES)
        return query("nvmlDeviceGetTotalEnergyConsumption", &millijoules)
                   ? 1e-3 * (double)millijoules
                   : NAN;
    bool known = sensor == SENSOR_CELSIUS
                     ? card && find("nvmlDeviceGetTemperature", &temperature) &&
                           temperature(card, 0, values) == 0
                     : query(names[sensor], values);
    return known ? values[0] * (sensor == SENSOR_LIMIT_WATTS ? 1e-3 : 1) : NAN;
}

/* The card in use is known only once CUDA has opened it, so all are read. */
static void read_every_card(void) {
    int (*count_cards)(unsigned *) = NULL;
    int (*by_index)(unsigned, void **) = NULL;
    unsigned count = 0;
    if (!find("nvmlDeviceGetCount_v2", &count_cards) ||
        !find("nvmlDeviceGetHandleByIndex_v2", &by_index) || count_cards(&count) != 0)
        return;
    cards_seen_before = count < MAX_CARDS ? count : MAX_CARDS;
    for (unsigned i = 0; i < cards_seen_before; i++)
        busy_before_percent[i] = by_index(i, &card) == 0 ? sensors_read(SENSOR_BUSY_PERCENT) : NAN;
    card = NULL;
}

/* NVML is shut down again. It keeps the card awake, which would shorten the measured start-up. */
void sensors_look_before_start(void) {
    int (*shut_down)(void) = NULL;
    if (!start())
        return;
    read_every_card();
    if (find("nvmlShutdown", &shut_down))
        shut_down();
}

double sensors_busy_before_percent(void) {
    unsigned index = 0;
    return query("nvmlDeviceGetIndex", &index) && index < cards_seen_before
               ? busy_before_percent[index]
               : NAN;
}

ShortString sensors_driver(void) {
    ShortString version = {""};
    int (*function)(char *, unsigned) = NULL;
    if (!card || !find("nvmlSystemGetDriverVersion", &function) ||
        function(version.text, sizeof version.text) != 0)
        version.text[0] = '\0';
    return version;
}

const char *sensors_throttling(void) {
    enum { POWER_CAP = 0x4, HARDWARE = 0x8, HEAT = 0x20 | 0x40, POWER_BRAKE = 0x80 };
    uint64_t reasons = 0;
    if (!query("nvmlDeviceGetCurrentClocksThrottleReasons", &reasons))
        return "";
    return reasons & HEAT                        ? "heat"
           : reasons & (POWER_CAP | POWER_BRAKE) ? "power"
           : reasons & HARDWARE                  ? "hardware"
                                                 : "";
}
