/* The source of saved/. */
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
    long count = argc > 1 ? strtol(argv[1], NULL, 10) : 1;
    double *squares = malloc((size_t)count * sizeof *squares), sum = 0;
    if (!squares)
        return 1;
    for (int pass = 0; pass < 3; pass++) {
#pragma omp parallel for reduction(+ : sum)
        for (long i = 0; i < count; i++)
            sum += squares[i] = (double)(i * i);
    }
    printf("%.0f %.0f\n", sum, squares[count - 1]);
    free(squares);
    return 0;
}
