/* The core counts that `info` gives, against those that NVIDIA publishes. */
#include "commands/info/inventory.h"
#include "expect.h"
#include "support/csv.h"

#include <stdlib.h>

int main(int count, char **arguments) {
    enum { NAME, MAJOR, MINOR, MULTIPROCESSORS, CORES = 6 };
    Csv csv;
    Error error;
    if (count != 2 || !csv_open(&csv, arguments[1], &error) || !csv_next(&csv, &error))
        return 1;
    while (csv_next(&csv, &error) && csv.width > CORES) {
        DeviceInfo gpu = {.major = (int)strtol(csv.cells[MAJOR], NULL, 10),
                          .minor = (int)strtol(csv.cells[MINOR], NULL, 10),
                          .multiprocessors = (int)strtol(csv.cells[MULTIPROCESSORS], NULL, 10)};
        EXPECT_FOR(csv.cells[NAME], inventory_cores(&gpu) == strtod(csv.cells[CORES], NULL));
    }
    csv_close(&csv);
    EXPECT(expectations == 6);
    EXPECT(inventory_cores(&(DeviceInfo){.major = 9, .multiprocessors = 132}) == 16896);
    EXPECT(isnan(inventory_cores(&(DeviceInfo){.major = 13, .multiprocessors = 100})));
    return conclude();
}
