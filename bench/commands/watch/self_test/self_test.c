/* A program that `watch` watches first, to learn whether the interposer works under this C library.
 * It takes qsort's address, which the loader binds as early as it binds anything. */
#include <stdlib.h>

static int compare(const void *a, const void *b) {
    return *(const char *)a - *(const char *)b;
}

int main(void) {
    void (*volatile sort)(void *, size_t, size_t, int (*)(const void *, const void *)) = qsort;
    char letters[] = "ba";
    sort(letters, 2, 1, compare);
    return letters[0] == 'a' ? 0 : 1;
}
