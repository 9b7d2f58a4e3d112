/* ONNX is known only so that it can be refused by name. */
#ifndef MODELS_ONNX_H
#define MODELS_ONNX_H

#include <stdbool.h>

enum { ONNX_HEAD_BYTES = 3 };

/* A protocol buffer: field 1, which is a small version number, and then the tag of the producer,
 * its version, the domain, the model's version, its description or its graph. */
static inline bool onnx_starts(const unsigned char *head) {
    return head[0] == 0x08 && head[1] < 0x20 &&
           (head[2] == 0x12 || head[2] == 0x1A || head[2] == 0x22 || head[2] == 0x28 ||
            head[2] == 0x32 || head[2] == 0x3A);
}

#endif
