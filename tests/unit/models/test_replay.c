/* Puts each file that is named through the fuzz target: as it is, and with each byte damaged. */
#include "../expect.h"
#include "fuzz.h"

#include "support/files.h"

#include <stdlib.h>

static void replay(uint8_t *content, size_t bytes) {
    LLVMFuzzerTestOneInput(content, bytes);
    for (size_t i = 0; i < bytes; i++) {
        content[i] ^= 1;
        LLVMFuzzerTestOneInput(content, bytes);
        content[i] ^= 1;
    }
}

int main(int count, char **arguments) {
    for (int i = 1; i < count; i++) {
        char *content = NULL;
        size_t bytes = 0;
        Error error = {0};
        if (EXPECT_FOR(error.message, file_read(arguments[i], 1 << 16, &content, &bytes, &error)))
            replay((uint8_t *)content, bytes);
        free(content);
    }
    return conclude();
}
