/* scan: the running sums of an array, each with its own element in it. */
#ifndef WORKLOADS_SCAN_SCAN_H
#define WORKLOADS_SCAN_SCAN_H

enum { SCAN_IN, SCAN_OUT };

#endif
