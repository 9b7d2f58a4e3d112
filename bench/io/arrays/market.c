#include "market.h"

#include "io/dtype.h"
#include "source.h"
#include "sparse.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>

enum { SEARCHED_BYTES = 4096 };
static const char banner[] = "%MatrixMarket";

typedef enum { COORDINATE, ARRAY } Storage;
typedef enum { REAL, INTEGER, PATTERN } Field;
typedef enum { GENERAL, SYMMETRIC, SKEW } Symmetry;
static const char *const storages[] = {"coordinate", "array", NULL};
static const char *const fields[] = {"real", "integer", "pattern", NULL};
static const char *const symmetries[] = {"general", "symmetric", "skew-symmetric", NULL};

typedef struct {
    const char *path, *at;
    size_t line;
    unsigned storage, field, symmetry;
    size_t rows, columns, listed; /* as the line of sizes has them */
    size_t row, column;           /* of an array's next value */
    bool below, above;            /* whether any entry lies on that side of the diagonal */
    SparseEntry *entries;
    size_t count;
} Market;

#define REFUSE(market, error, ...)                                                                 \
    (error_set(error, EXIT_USAGE, __VA_ARGS__),                                                    \
     FAIL_WITHIN(error, "%s, line %zu", (market)->path, (market)->line))

/* The banner is also found below a stray line or two, so that such a file is refused and not read
 * as a table. */
bool market_starts(const char *text) {
    for (size_t i = 0; i < SEARCHED_BYTES && text[i]; i++)
        if (strncasecmp(text + i, banner, strlen(banner)) == 0)
            return true;
    return false;
}

static bool is_blank(char c) {
    return c == ' ' || c == '\t' || c == '\x1A';
}

/* Moves to the line's next word. False if there is none. */
static bool find_word(Market *market) {
    while (is_blank(*market->at))
        market->at++;
    return *market->at && *market->at != '\n' && *market->at != '\r';
}

static bool ends_word(const char *at) {
    return !*at || is_blank(*at) || *at == '\n' || *at == '\r';
}

/* Moves to the next word on any line. False at the end of the file. */
static bool find_line(Market *market, bool past_comments) {
    while (!find_word(market) || (past_comments && *market->at == '%')) {
        market->at += strcspn(market->at, "\r\n");
        if (!*market->at)
            return false;
        market->at += market->at[0] == '\r' && market->at[1] == '\n' ? 2 : 1;
        market->line++;
    }
    return true;
}

static ShortString take_word(Market *market) {
    find_word(market);
    const char *word = market->at;
    while (!ends_word(market->at))
        market->at++;
    return short_string("%.*s", (int)(market->at - word < 40 ? market->at - word : 40), word);
}

static bool read_choice(Market *market, const char *const *names, unsigned *choice, Error *error) {
    ShortString word = take_word(market), known = {""};
    for (*choice = 0; names[*choice]; ++*choice) {
        if (strcasecmp(word.text, names[*choice]) == 0)
            return true;
        APPEND(known.text, "%s%s", *choice ? " or " : "", names[*choice]);
    }
    if (strcasecmp(word.text, "complex") == 0 || strcasecmp(word.text, "hermitian") == 0)
        return REFUSE(market, error,
                      "%s matrices are not supported; save the real or the imaginary part",
                      word.text);
    return REFUSE(market, error, "the Matrix Market banner has '%s' where %s belongs", word.text,
                  known.text);
}

static bool read_banner(Market *market, Error *error) {
    find_line(market, false);
    ShortString word = take_word(market);
    if (strcasecmp(word.text + (starts_with(word.text, "%%")), banner) != 0)
        return REFUSE(market, error, "a Matrix Market file must start with %%%s", banner);
    unsigned object = 0;
    if (!read_choice(market, (const char *const[]){"matrix", NULL}, &object, error) ||
        !read_choice(market, storages, &market->storage, error) ||
        !read_choice(market, fields, &market->field, error) ||
        !read_choice(market, symmetries, &market->symmetry, error))
        return false;
    if (market->field == PATTERN && market->storage == ARRAY)
        return REFUSE(market, error, "a pattern cannot be an array");
    return !find_word(market) || REFUSE(market, error, "the banner goes on after its five words");
}

static bool read_count(Market *market, const char *what, size_t least, size_t most, size_t *count,
                       Error *error) {
    if (!find_word(market))
        return REFUSE(market, error, "the %s is missing", what);
    const char *end = market->at;
    for (*count = 0; isdigit((unsigned char)*end) && *count <= most; end++)
        *count = *count * 10 + (size_t)(*end - '0');
    if (!ends_word(end) || *count < least || *count > most)
        return REFUSE(market, error, "the %s is '%s', and must be a whole number from %zu to %zu",
                      what, take_word(market).text, least, most);
    market->at = end;
    return true;
}

static bool end_line(Market *market, Error *error) {
    return !find_word(market) ||
           REFUSE(market, error, "'%s' is more than a line of a %s %s matrix holds",
                  take_word(market).text, fields[market->field], storages[market->storage]);
}

static bool read_sizes(Market *market, Error *error) {
    find_line(market, true);
    if (!read_count(market, "number of rows", 1, SPARSE_MAX_EDGE, &market->rows, error) ||
        !read_count(market, "number of columns", 1, SPARSE_MAX_EDGE, &market->columns, error))
        return false;
    size_t rows = market->rows;
    if (market->symmetry != GENERAL && rows != market->columns)
        return REFUSE(market, error, "a %s matrix must be square", symmetries[market->symmetry]);
    const size_t in_array[] = {[GENERAL] = rows * market->columns,
                               [SYMMETRIC] = rows * (rows + 1) / 2,
                               [SKEW] = rows * (rows - 1) / 2};
    market->listed = in_array[market->symmetry];
    if (market->storage == COORDINATE &&
        !read_count(market, "number of entries", 0, (size_t)1 << 53, &market->listed, error))
        return false;
    if (!end_line(market, error))
        return false;
    return market->listed <= strlen(market->at) / 2 ||
           REFUSE(market, error, "the file is cut off or damaged: it is too short for %zu entries",
                  market->listed);
}

static bool read_value(Market *market, double *value, Error *error) {
    if (!find_word(market))
        return REFUSE(market, error, "the value is missing");
    char *end = NULL;
    *value = strtod(market->at, &end);
    size_t length = (size_t)(end - market->at);
    bool too_large = isinf(*value) && isdigit((unsigned char)end[-1]);
    bool hexadecimal = memchr(market->at, 'x', length) || memchr(market->at, 'X', length);
    if (!ends_word(end) || too_large || hexadecimal)
        return REFUSE(market, error, "'%s' is not a number", take_word(market).text);
    if (market->field == INTEGER && !(fabs(*value) < 0x1p53 && *value == floor(*value)))
        return REFUSE(market, error, "'%s' is not an integer within 2^53 of zero",
                      take_word(market).text);
    market->at = end;
    return true;
}

/* An array runs down each column, from the diagonal or from below it if it has a symmetry. */
static bool read_place(Market *market, size_t *row, size_t *column, Error *error) {
    if (market->storage == COORDINATE)
        return read_count(market, "row", 1, market->rows, row, error) &&
               read_count(market, "column", 1, market->columns, column, error);
    if (market->column == 0 || market->row == market->rows) {
        market->column++;
        market->row = market->symmetry == GENERAL ? 0 : market->column - (market->symmetry != SKEW);
    }
    *row = ++market->row;
    *column = market->column;
    return true;
}

static bool read_entry(Market *market, Error *error) {
    size_t row = 0, column = 0;
    double value = 1;
    if (!read_place(market, &row, &column, error) ||
        (market->field != PATTERN && !read_value(market, &value, error)) ||
        !end_line(market, error))
        return false;
    market->below |= row > column;
    market->above |= row < column;
    if (market->symmetry != GENERAL && market->below && market->above)
        return REFUSE(market, error,
                      "a %s matrix lists one triangle, and this has both; call it general",
                      symmetries[market->symmetry]);
    if (market->symmetry == SKEW && row == column && value != 0)
        return REFUSE(market, error, "a skew-symmetric matrix has only zeros on its diagonal");
    if (market->storage == ARRAY && value == 0 && !signbit(value))
        return true;
    SparseEntry entry = {.row = (uint32_t)row - 1, .column = (uint32_t)column - 1, .value = value};
    market->entries[market->count++] = entry;
    if (market->symmetry != GENERAL && row != column)
        market->entries[market->count++] =
            (SparseEntry){.row = entry.column,
                          .column = entry.row,
                          .value = market->symmetry == SKEW ? -value : value};
    return true;
}

static bool read_entries(Market *market, bool keep_sparse, Error *error) {
    size_t room = market->listed * (market->symmetry == GENERAL ? 1 : 2);
    double bytes = (double)room * (sizeof(SparseEntry) + sizeof(uint32_t) + sizeof(double)) +
                   (double)market->rows * sizeof(size_t);
    double dense_bytes =
        keep_sparse ? 0 : (double)market->rows * (double)market->columns * sizeof(double);
    if (!check_room(market->path, bytes + dense_bytes, error)) {
        if (!keep_sparse)
            APPEND(error->message, ": this workload takes all %zu x %zu values, zeros too",
                   market->rows, market->columns);
        return false;
    }
    market->entries = calloc(room + 1, sizeof *market->entries);
    if (!market->entries)
        return FAIL_MEMORY(error);
    for (size_t i = 0; i < market->listed; i++) {
        if (!find_line(market, true))
            return REFUSE(market, error, "the file is cut off after %zu of its %zu entries", i,
                          market->listed);
        if (!read_entry(market, error))
            return false;
    }
    return !find_line(market, true) ||
           REFUSE(market, error, "the file goes on after the %zu entries that it announces",
                  market->listed);
}

static BeDtype dtype_for(const Market *market, const Sparse *sparse) {
    double largest = 0;
    for (size_t i = 0; i < sparse_entries(sparse) && market->field != REAL; i++)
        largest = fmax(largest, fabs(sparse->entry_values[i]));
    if (market->field == REAL || largest >= 0x1p53)
        return BE_F64;
    return largest <= INT32_MAX ? BE_I32 : BE_I64;
}

static bool make_dense(BeTable *table, Error *error) {
    Sparse *sparse = (Sparse *)table->sparse;
    void *values = calloc(table->rows * table->columns, be_dtype_bytes(table->dtype));
    if (!values)
        return FAIL_MEMORY(error);
    sparse_scatter(sparse, table->dtype, values);
    sparse_free(sparse);
    free(sparse);
    table->values = values;
    table->sparse = NULL;
    return true;
}

bool market_read(const char *text, bool keep_sparse, BeTable *table, ReadSummary *summary,
                 Error *error) {
    Market market = {.path = table->name, .at = text, .line = 1};
    Sparse *sparse = calloc(1, sizeof *sparse);
    if (!(table->sparse = sparse))
        return FAIL_MEMORY(error);
    bool read = read_banner(&market, error) && read_sizes(&market, error) &&
                read_entries(&market, keep_sparse, error);
    table->rows = sparse->rows = market.rows;
    table->label_column = table->columns = sparse->columns = market.columns;
    read = read && sparse_gather(sparse, market.entries, market.count, error);
    free(market.entries);
    if (!read)
        return false;
    table->dtype = dtype_for(&market, sparse);
    summary->format =
        short_string("Matrix Market %s %s %s, %zu entries", storages[market.storage],
                     fields[market.field], symmetries[market.symmetry], sparse_entries(sparse));
    summary->added_up = market.count - sparse_entries(sparse);
    return keep_sparse || make_dense(table, error);
}
