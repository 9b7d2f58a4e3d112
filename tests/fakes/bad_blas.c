/* A CBLAS that is very quick because it computes nothing. */
#pragma GCC diagnostic ignored "-Wmissing-prototypes"

void cblas_sgemm(void) {}

void cblas_dgemm(void) {}

float cblas_sdot(void) {
    return 0.5F;
}

double cblas_ddot(void) {
    return 0.5;
}
