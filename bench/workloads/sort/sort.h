/* sort: the keys stay as they are, and a sorted copy is made. */
#ifndef WORKLOADS_SORT_SORT_H
#define WORKLOADS_SORT_SORT_H

enum { SORT_KEYS, SORT_SORTED };

#endif
