/* The numbers that a type is made of. */
#ifndef LOOPS_MEMBERS_H
#define LOOPS_MEMBERS_H

#include "unit.h"

/* A number is reached by `path`, such as ".corners[].x", with an index for each []. */
typedef void MemberVisitor(void *context, const char *path);

/* Fails if the variable's element holds a pointer, a union or a bit-field. The visitor is optional.
 */
bool members_visit(const Unit *unit, const Variable *variable, MemberVisitor *visit, void *context,
                   Error *error);

#define NO_COMPLEX "The GPU's compiler lacks C's complex types; use a struct of the two parts."

#endif
