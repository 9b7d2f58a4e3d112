#include "source.h"

#include "support/host.h"
#include "support/memory.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <sys/stat.h>

enum { PIECE_BYTES = 1 << 24, FIRST_ROOM_BYTES = 1 << 16 };

/* stream_read returns NULL, or what went wrong. It gets less than it asks for only at the end. */
#ifdef HAVE_ZLIB
#include <zlib.h>

/* zlib passes a file that is not gzipped through as it is. */
#define stream_open(path) gzopen(path, "rbe")
#define stream_close(stream) gzclose(stream)
#define stream_is_packed(stream) (!gzdirect(stream))

static const char *stream_read(void *stream, void *to, size_t bytes, size_t *got) {
    int count = gzread(stream, to, (unsigned)bytes), cause = errno, code = Z_OK;
    *got = count > 0 ? (size_t)count : 0;
    gzerror(stream, &code);
    return code == Z_OK          ? NULL
           : code == Z_ERRNO     ? strerror(cause)
           : code == Z_BUF_ERROR ? "the gzipped data is cut off"
           : code == Z_MEM_ERROR ? "out of memory"
                                 : "the gzipped data is damaged";
}
#else
#define stream_open(path) fopen(path, "rbe")
#define stream_close(stream) fclose(stream)
#define stream_is_packed(stream) false

static const char *stream_read(void *stream, void *to, size_t bytes, size_t *got) {
    *got = fread(to, 1, bytes, stream);
    if (ferror(stream))
        return strerror(errno);
    return NULL;
}
#endif

static bool read_stream(Source *source, char *to, size_t bytes, size_t *got, Error *error) {
    if (source->memory) {
        size_t left = (size_t)source->max_bytes - source->position;
        *got = bytes < left ? bytes : left;
        memcpy(to, source->memory + source->position, *got);
        return true;
    }
    size_t piece = PIECE_BYTES;
    for (*got = 0; *got < bytes && piece == PIECE_BYTES; *got += piece) {
        size_t wanted = bytes - *got < PIECE_BYTES ? bytes - *got : PIECE_BYTES;
        const char *wrong = stream_read(source->stream, to + *got, wanted, &piece);
        if (wrong)
            return FAIL(error, EXIT_USAGE, "cannot read %s: %s", source->path, wrong);
    }
    return true;
}

/* A pipe cannot be rewound, so the head is given out again from its copy. */
static bool read_some(Source *source, char *to, size_t bytes, size_t *got, Error *error) {
    size_t kept = 0;
    for (; kept < bytes && source->position < source->head_bytes; kept++)
        to[kept] = (char)source->head[source->position++];
    if (!read_stream(source, to + kept, bytes - kept, got, error))
        return false;
    source->position += *got;
    *got += kept;
    return true;
}

bool source_open(Source *source, const char *path, Error *error) {
    *source = (Source){.path = path, .stream = stream_open(path), .max_bytes = INFINITY};
    if (!source->stream)
        return FAIL(error, EXIT_USAGE, "cannot read %s: %s", path, strerror(errno));
    if (!read_stream(source, (char *)source->head, sizeof source->head, &source->head_bytes,
                     error)) {
        source_close(source);
        return false;
    }
    struct stat status;
    if (stat(path, &status) == 0 && S_ISREG(status.st_mode)) {
        bool packed = stream_is_packed(source->stream);
        source->min_bytes = packed ? 0 : (double)status.st_size;
        source->max_bytes = (double)status.st_size * (packed ? MAX_DEFLATE_RATIO : 1);
    }
    return true;
}

void source_close(Source *source) {
    stream_close(source->stream);
    source->stream = NULL;
}

Source source_in_memory(const char *path, const char *content, size_t bytes) {
    Source source = {
        .path = path, .memory = content, .min_bytes = (double)bytes, .max_bytes = (double)bytes};
    memcpy(source.head, content, bytes < sizeof source.head ? bytes : sizeof source.head);
    return source;
}

bool source_read(Source *source, void *to, size_t bytes, const char *part, Error *error) {
    size_t got = 0;
    return read_some(source, to, bytes, &got, error) &&
           (got == bytes || FAIL(error, EXIT_USAGE, "%s is cut off in its %s, after %zu bytes",
                                 source->path, part, source->position));
}

bool source_check_end(Source *source, Error *error) {
    char next = 0;
    size_t got = 0;
    return read_some(source, &next, 1, &got, error) &&
           (got == 0 || FAIL(error, EXIT_USAGE,
                             "%s goes on after the array that its header describes; save one "
                             "array in each file",
                             source->path));
}

static bool refuse_length(const Source *source, size_t max_bytes, Error *error) {
    return FAIL(error, EXIT_USAGE, "%s is larger than the limit of %s for text; save it as .npy",
                source->path, format_bytes((double)max_bytes).text);
}

static bool read_growing(Source *source, size_t max_bytes, char **content, size_t *bytes,
                         Error *error) {
    for (size_t room = (size_t)source->min_bytes + FIRST_ROOM_BYTES;; room *= 2) {
        room = room > max_bytes ? max_bytes + 1 : room;
        if (!check_room(source->path, (double)(room - *bytes), error))
            return false;
        char *larger = realloc(*content, room + 1);
        if (!larger)
            return FAIL_MEMORY(error);
        *content = larger;
        size_t got = 0;
        if (!read_some(source, larger + *bytes, room - *bytes, &got, error))
            return false;
        *bytes += got;
        larger[*bytes] = '\0';
        if (*bytes < room)
            return true;
        if (*bytes > max_bytes)
            return refuse_length(source, max_bytes, error);
    }
}

bool source_read_all(Source *source, size_t max_bytes, char **content, size_t *bytes,
                     Error *error) {
    *content = NULL;
    *bytes = 0;
    if (source->min_bytes > (double)max_bytes)
        return refuse_length(source, max_bytes, error);
    if (read_growing(source, max_bytes, content, bytes, error))
        return true;
    free(*content);
    *content = NULL;
    return false;
}

bool check_room(const char *path, double bytes, Error *error) {
    return bytes <= PARALLEL_BYTES || bytes <= host_free_bytes() ||
           FAIL(error, EXIT_USAGE, "%s needs %s of memory, and %s is free", path,
                format_bytes(bytes).text, format_bytes(host_free_bytes()).text);
}
