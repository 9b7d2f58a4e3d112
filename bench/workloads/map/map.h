/* map: one formula on each element.
 *
 *   triad      out = x + 3 y
 *   exp        out = e^x
 *   threshold  out = 1 if x > 0.5, and else 0 */
#ifndef WORKLOADS_MAP_MAP_H
#define WORKLOADS_MAP_MAP_H

enum { MAP_OUT, MAP_X, MAP_Y };
typedef enum { MAP_TRIAD, MAP_EXP, MAP_THRESHOLD } MapOp;
enum { TRIAD_FACTOR = 3 };

typedef struct {
    MapOp op;
} MapShape;

#endif
