/* reduce: the sum of an array. */
#ifndef WORKLOADS_REDUCE_REDUCE_H
#define WORKLOADS_REDUCE_REDUCE_H

enum { REDUCE_IN, REDUCE_SUM };

#endif
