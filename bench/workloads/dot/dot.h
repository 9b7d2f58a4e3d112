/* dot: one number from two vectors. */
#ifndef WORKLOADS_DOT_DOT_H
#define WORKLOADS_DOT_DOT_H

enum { DOT_X, DOT_Y, DOT_SUM };

#endif
