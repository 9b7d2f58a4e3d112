/* A zip archive with one file in it, as NumPy's .npz of one array is. */
#ifndef ARRAYS_ZIP_H
#define ARRAYS_ZIP_H

#include "source.h"

bool zip_starts(const unsigned char *head);
/* The one file's bytes, for the caller to free, after a failure too. */
bool zip_unpack(Source *source, char **content, size_t *bytes, Error *error);

#endif
