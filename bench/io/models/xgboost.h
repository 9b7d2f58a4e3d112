/* XGBoost saves one structure in two syntaxes, JSON and UBJSON. This is the structure. */
#ifndef MODELS_XGBOOST_H
#define MODELS_XGBOOST_H

#include "builder.h"

#include "support/text.h"

enum { MAX_NESTING = 32 };

typedef struct Syntax Syntax;

/* A place in a document. What `at` and `end` point to is the syntax's own business. */
typedef struct {
    const Syntax *syntax;
    const void *at, *end; /* `at` is NULL if there is no such value */
} Value;

/* None of these is called on an absent value. Each is false, or absent, for one of another kind. */
struct Syntax {
    Value (*member)(Value object, const char *key);
    bool (*text)(Value string, const char **text, size_t *bytes);
    bool (*length)(Value list, size_t *length);
    /* Fractions come as the f32 that XGBoost wrote; true and false as 1 and 0. */
    bool (*numbers)(Value list, double *numbers);
    /* Fills in as many items as the list is long. */
    bool (*items)(Value list, Value *items);
};

typedef struct {
    double *values; /* NULL if the file has no such list */
    size_t count;
} Numbers;

/* What the rest of the file says about the trees, which come one at a time. */
typedef struct {
    Model *model;
    Numbers outputs, weights; /* [trees]; only dart has weights */
    size_t used_trees;        /* the first so many */
} Booster;

/* Follows keys with dots between them. */
Value value_at(Value value, const char *path);
/* An absent list is empty. The values are the caller's to free, after a failure too. */
bool value_numbers(Value object, const char *key, Numbers *numbers, Error *error);
/* As above, and there must be so many. */
bool value_counted(Value object, const char *key, size_t count, Numbers *numbers, Error *error);
/* Safe to print, and cut short if it is long; "" if there is no such string. */
ShortString value_text(Value object, const char *path);
/* A number that is written as a string; `number` stays as it is if there is none. */
bool value_parameter(Value object, const char *path, double *number, Error *error);

/* Absent if the document has no list of trees. */
Value xgboost_trees(Value root);
/* Close the booster even if this fails. */
bool xgboost_open(Value root, size_t tree_count, Model *model, Booster *booster, Error *error);
bool xgboost_add_tree(const Booster *booster, size_t number, Value file_tree, Error *error);
void xgboost_close(Booster *booster);

#endif
