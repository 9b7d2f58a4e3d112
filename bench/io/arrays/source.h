/* The bytes of a file or a pipe, unpacked if they are gzipped. */
#ifndef ARRAYS_SOURCE_H
#define ARRAYS_SOURCE_H

#include "support/text.h"

enum { SOURCE_HEAD_BYTES = 12, MAX_DEFLATE_RATIO = 1032 };

typedef struct {
    const char *path;
    void *stream;
    const char *memory;                    /* where the bytes are, if there is no stream */
    unsigned char head[SOURCE_HEAD_BYTES]; /* the first bytes, to tell the format; then zeros */
    size_t head_bytes, position;
    double min_bytes, max_bytes; /* the same for a plain file; a pipe may hold any number */
} Source;

bool source_open(Source *source, const char *path, Error *error);
void source_close(Source *source);
/* Of bytes that are already in memory. It is not closed. */
Source source_in_memory(const char *path, const char *content, size_t bytes);

/* Fails if the file ends first. `part` names what is being read. */
bool source_read(Source *source, void *to, size_t bytes, const char *part, Error *error);
/* Fails if there is more. */
bool source_check_end(Source *source, Error *error);
/* Everything, with a NUL after it, for the caller to free. */
bool source_read_all(Source *source, size_t max_bytes, char **content, size_t *bytes, Error *error);

/* Fails if reading this file would take more than the free memory. */
bool check_room(const char *path, double bytes, Error *error);

#endif
