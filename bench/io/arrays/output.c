#include "output.h"

#include "io/dtype.h"
#include "support/files.h"

#include <errno.h>
#include <inttypes.h>
#include <libgen.h>
#include <math.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

enum { NPY_HEADER_BYTES = 128, NPY_PREFIX_BYTES = 10 };

typedef struct {
    BeDtype dtype;
    const void *values;
    size_t count, columns;
} Array;

static bool ends_with(const char *path, const char *ending) {
    size_t length = strlen(path);
    return length >= strlen(ending) && strcasecmp(path + length - strlen(ending), ending) == 0;
}

/* Through any link, so that renaming replaces the file and not the link. */
static Path target_of(const char *path) {
    Path target = {""};
    if (!realpath(path, target.text))
        SET_TEXT(target.text, "%s", path);
    return target;
}

static Path beside(Path target, const char *name) {
    return path_join(dirname(target.text), name);
}

bool output_check_name(const char *path, Error *error) {
    if (!ends_with(path, ".npy") && !ends_with(path, ".csv"))
        return FAIL(error, EXIT_USAGE, "cannot write %s: the name must end in .npy or .csv", path);
    struct stat status;
    bool exists = stat(path, &status) == 0;
    if (exists && !S_ISREG(status.st_mode))
        return FAIL(error, EXIT_USAGE, "cannot write %s: it is not an ordinary file", path);
    if (exists ? access(path, W_OK) != 0 : errno != ENOENT)
        return FAIL(error, EXIT_USAGE, "cannot write %s: %s", path, strerror(errno));
    return access(beside(target_of(path), "").text, W_OK | X_OK) == 0 ||
           FAIL(error, EXIT_USAGE, "cannot write %s: %s", path,
                errno == ENOENT ? "its folder does not exist" : strerror(errno));
}

static void write_npy(FILE *file, const Array *array) {
    static const char kinds[] = {[DTYPE_REAL] = 'f', [DTYPE_SIGNED] = 'i', [DTYPE_UNSIGNED] = 'u'};
    BeDtype dtype = array->dtype == BE_BF16 ? BE_F32 : array->dtype; /* NumPy has no bf16 */
    ShortString shape =
        array->columns ? short_string("%zu, %zu", array->count / array->columns, array->columns)
                       : short_string("%zu,", array->count);
    char header[NPY_HEADER_BYTES] = "";
    APPEND(header, "{'descr': '%c%c%zu', 'fortran_order': False, 'shape': (%s), }",
           __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? '>' : '<', kinds[dtype_of(dtype)->kind],
           be_dtype_bytes(dtype), shape.text);
    int length = NPY_HEADER_BYTES - NPY_PREFIX_BYTES;
    fprintf(file, "\x93NUMPY%c%c%c%c%-*s\n", 1, 0, length, 0, length - 1, header);
    if (dtype == array->dtype)
        fwrite(array->values, be_dtype_bytes(dtype), array->count, file);
    for (size_t i = 0; i < array->count && dtype != array->dtype; i++)
        fwrite(&(float){(float)number_at(array->values, array->dtype, i)}, sizeof(float), 1, file);
}

/* Exact when read as f64, which is how most programs read text, and so exact as f32 too. A whole
 * number gets ".0", so that it is read back as a float. */
static void write_real(FILE *file, double value) {
    ShortString text = isnan(value) ? short_string("nan") : short_string("%.15g", value);
    if (isfinite(value) && strtod(text.text, NULL) != value)
        text = short_string("%.17g", value);
    fputs(text.text, file);
    fputs(strpbrk(text.text, ".en") ? "" : ".0", file);
}

static void write_csv(FILE *file, const Array *array) {
    for (size_t i = 0; i < array->count && !ferror(file); i++) {
        if (array->dtype == BE_U64)
            fprintf(file, "%" PRIu64, ((const uint64_t *)array->values)[i]);
        else if (array->dtype == BE_I64)
            fprintf(file, "%" PRId64, ((const int64_t *)array->values)[i]);
        else if (!dtype_is_real(array->dtype))
            fprintf(file, "%" PRId64, (int64_t)be_number_at(array->values, array->dtype, i));
        else
            write_real(file, be_number_at(array->values, array->dtype, i));
        fputc(array->columns && (i + 1) % array->columns ? ',' : '\n', file);
    }
}

bool output_write(const char *path, BeDtype dtype, const void *values, size_t count, size_t columns,
                  Error *error) {
    if (!output_check_name(path, error))
        return false;
    Path target = target_of(path);
    Path temporary = beside(target, short_string(".breakeven-%d.part", (int)getpid()).text);
    FILE *file = NULL;
    if (!file_create(temporary.text, &file, error))
        return FAIL_WITHIN(error, "%s", path);
    struct stat status;
    if (stat(target.text, &status) == 0) /* a private file stays private */
        fchmod(fileno(file), status.st_mode & 0777);
    (ends_with(path, ".npy") ? write_npy : write_csv)(file,
                                                      &(Array){dtype, values, count, columns});
    bool written = file_close(file, path, error) &&
                   (rename(temporary.text, target.text) == 0 ||
                    FAIL(error, EXIT_FAILED, "cannot write %s: %s", path, strerror(errno)));
    if (!written)
        unlink(temporary.text);
    return written;
}
