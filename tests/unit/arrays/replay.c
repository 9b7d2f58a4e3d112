/* Runs the fuzz target without libFuzzer: on each file named, and on that file cut off at every
 * length. */
#include "fuzz_input.h"
#include "support/files.h"

#include <stdlib.h>

int main(int argc, char **argv) {
    for (int i = 1; i < argc; i++) {
        char *content = NULL;
        size_t bytes = 0;
        Error error;
        puts(argv[i]);
        fflush(stdout);
        if (!file_read(argv[i], 1 << 16, &content, &bytes, &error)) {
            puts(error.message);
            return 1;
        }
        for (size_t length = 0; length <= bytes; length++)
            LLVMFuzzerTestOneInput((const uint8_t *)content, length);
        free(content);
    }
    return argc < 2;
}
