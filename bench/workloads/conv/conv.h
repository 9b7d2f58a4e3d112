/* conv: one layer of a network, with a stride of 1 and zeros around the image. An item is an image.
 *
 *   images [items x edge x edge x channels]
 *   weights [filters x kernel x kernel x channels]
 *   out [items x edge x edge x filters] */
#ifndef WORKLOADS_CONV_CONV_H
#define WORKLOADS_CONV_CONV_H

enum { CONV_IMAGES, CONV_WEIGHTS, CONV_OUT };

typedef struct {
    int edge, channels, filters, kernel; /* the last is odd */
} ConvShape;

#endif
