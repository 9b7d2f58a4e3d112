/* All of an XGBoost model but its trees: the booster, the shape and the base margins. */
#include "xgboost.h"

#include "support/macros.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

/* How base_score, which is on the scale of the predictions, becomes a margin. */
typedef enum { LINK_NONE, LINK_LOGIT, LINK_BOUNDED_LOGIT, LINK_LOG, LINK_GAPS } Link;

/* How far XGBoost keeps a score from where its link is infinite. */
static const float LINK_EPSILON = 1e-6F;

static const struct {
    const char *name;
    Link link;
} objectives[] = {
    {"binary:logistic", LINK_LOGIT},   {"reg:logistic", LINK_LOGIT},
    {"count:poisson", LINK_LOG},       {"reg:gamma", LINK_LOG},
    {"reg:tweedie", LINK_LOG},         {"survival:cox", LINK_LOG},
    {"survival:aft", LINK_LOG},        {"reg:squarederror", LINK_NONE},
    {"reg:linear", LINK_NONE},         {"reg:squaredlogerror", LINK_NONE},
    {"reg:absoluteerror", LINK_NONE},  {"reg:pseudohubererror", LINK_NONE},
    {"reg:quantileerror", LINK_NONE},  {"binary:logitraw", LINK_NONE},
    {"binary:hinge", LINK_NONE},       {"rank:pairwise", LINK_NONE},
    {"rank:ndcg", LINK_NONE},          {"rank:map", LINK_NONE},
    {"multi:softmax", LINK_NONE},      {"multi:softprob", LINK_NONE},
    {"reg:expectileerror", LINK_GAPS},
};

/* As 30201 for 3.2.1; 0 if the file does not say. */
static bool read_version(Value root, double *version, Error *error) {
    Numbers parts;
    const bool read = value_numbers(root, "version", &parts, error);
    *version = read && parts.count == 3
                   ? 10000 * parts.values[0] + 100 * parts.values[1] + parts.values[2]
                   : 0;
    free(parts.values);
    return read;
}

static Link link_in_version(const char *objective, Link link, double version) {
    if (same(objective, "binary:logitraw") && version > 0 && version < 10301)
        return LINK_LOGIT;
    return link == LINK_LOGIT && version >= 30200 ? LINK_BOUNDED_LOGIT : link;
}

static bool find_link(Value root, Link *link, Error *error) {
    const ShortString name = value_text(root, "learner.objective.name");
    double version = 0;
    if (!read_version(root, &version, error))
        return false;
    for (size_t i = 0; i < COUNT_OF(objectives); i++)
        if (same(name.text, objectives[i].name)) {
            *link = link_in_version(name.text, objectives[i].link, version);
            return true;
        }
    return REFUSE(error, "the objective \"%s\" is not supported: its base margin is unknown",
                  name.text);
}

/* In f32 and in XGBoost's order, since the rounding shows when the score is close to 1. */
static float margin_of(float score, Link link) {
    if (link == LINK_NONE || link == LINK_GAPS)
        return score;
    if (link == LINK_LOG)
        return logf(score);
    if (link == LINK_BOUNDED_LOGIT && score >= 0 && score <= 1)
        score = fminf(fmaxf(score, LINK_EPSILON), 1 - LINK_EPSILON);
    return -logf(1 / score - 1);
}

/* "0.5" for all outputs, or "[0.1,0.9]" with one each. */
static bool parse_bases(const char *text, Link link, Model *model, Error *error) {
    const bool listed = *text == '[';
    size_t count = 0;
    char *end = NULL;
    for (text += listed; count == 0 || *end == ','; text = end + 1, count++) {
        const float score = strtof(text, &end), margin = margin_of(score, link);
        if (end == text)
            return REFUSE(error, "base_score is not a number or a list of numbers");
        if (!isfinite(margin))
            return REFUSE(error, "base_score %g gives no finite margin", score);
        if (count < model->outputs)
            model->bases[count] = margin;
    }
    if (!same(end, listed ? "]" : ""))
        return REFUSE(error, "base_score is not a number or a list of numbers");
    if (count != 1 && count != model->outputs)
        return REFUSE(error, "base_score has %zu values for %zu outputs", count, model->outputs);
    for (; count < model->outputs; count++)
        model->bases[count] = model->bases[0];
    return true;
}

/* Expectiles must not cross, so each but the first is the one before plus softplus of its margin.
 */
static void turn_into_gaps(Model *model) {
    for (size_t i = model->outputs - 1; i > 0; i--) {
        const float gap = (float)fmin(model->bases[i] - model->bases[i - 1], FLT_MAX);
        const float softened = fmaxf(gap - LINK_EPSILON, LINK_EPSILON);
        model->bases[i] = softened + logf(-expm1f(-softened));
    }
}

static bool read_bases(Value parameters, Link link, Model *model, Error *error) {
    const Value score = value_at(parameters, "base_score");
    const char *text = NULL;
    size_t bytes = 0;
    if (!score.at || !score.syntax->text(score, &text, &bytes))
        return REFUSE(error, "base_score is missing, or is not in quotes");
    char *copy = strndup(text, bytes);
    const bool parsed = copy ? parse_bases(copy, link, model, error) : FAIL_MEMORY(error);
    free(copy);
    if (parsed && link == LINK_GAPS)
        turn_into_gaps(model);
    return parsed;
}

static bool read_shape(Value root, Model *model, Error *error) {
    const Value parameters = value_at(root, "learner.learner_model_param");
    if (!value_at(parameters, "num_feature").at)
        return REFUSE(error, "learner_model_param.num_feature is missing");
    double features = 0, classes = 0, targets = 1;
    Link link = LINK_NONE;
    return value_parameter(parameters, "num_feature", &features, error) &&
           value_parameter(parameters, "num_class", &classes, error) &&
           value_parameter(parameters, "num_target", &targets, error) &&
           builder_start(model, features, is_index(classes, 2) ? targets : classes, error) &&
           find_link(root, &link, error) && read_bases(parameters, link, model, error);
}

static bool add_name(Value name, Model *model, Error *error) {
    const char *text = NULL;
    size_t bytes = 0;
    return name.at && name.syntax->text(name, &text, &bytes)
               ? builder_name_feature(model, text, bytes, error)
               : REFUSE(error, "feature_names holds something that is not a name");
}

/* The list is empty or absent where the model was trained on a bare array. */
static bool read_names(Value root, Model *model, Error *error) {
    const Value list = value_at(root, "learner.feature_names");
    size_t count = 0;
    if (!list.at || !list.syntax->length(list, &count) || count != model->features)
        return true;
    Value *names = calloc(count, sizeof *names);
    if (!names)
        return FAIL_MEMORY(error);
    bool read = list.syntax->items(list, names) || REFUSE(error, "feature_names holds numbers");
    for (size_t i = 0; i < count && read; i++)
        read = add_name(names[i], model, error);
    free(names);
    return read;
}

/* The names' bytes follow one another, each as a signed number. */
static bool add_text_categories(Numbers offsets, Numbers bytes, FeatureNames *feature,
                                Error *error) {
    char *text = calloc(bytes.count + 1, 1);
    bool added = text || FAIL_MEMORY(error);
    for (size_t i = 0; i < bytes.count && added; i++)
        text[i] = (char)(is_index(bytes.values[i] + 128, 128 + 256) ? (int)bytes.values[i] : '?');
    for (size_t i = 0; i + 1 < offsets.count && added; i++) {
        const double start = offsets.values[i], end = offsets.values[i + 1];
        added = is_index(end, (double)bytes.count + 1) && is_index(start, end + 1)
                    ? categories_add(feature, text + (size_t)start, (size_t)(end - start)) ||
                          FAIL_MEMORY(error)
                    : REFUSE(error, "offsets are out of order or range");
    }
    free(text);
    return added;
}

static bool add_categories(Value encoding, FeatureNames *feature, Error *error) {
    Numbers offsets = {0}, values = {0};
    bool added = value_numbers(encoding, "offsets", &offsets, error) &&
                 value_numbers(encoding, "values", &values, error) &&
                 (!offsets.values || add_text_categories(offsets, values, feature, error));
    for (size_t i = 0; i < values.count && !offsets.values && added; i++) {
        const ShortString name = category_name_of(values.values[i]);
        added = categories_add(feature, name.text, strlen(name.text)) || FAIL_MEMORY(error);
    }
    if (added)
        categories_sort(feature);
    free(offsets.values);
    free(values.values);
    return added;
}

/* From version 3.1 on, a model that was trained on a data frame keeps its categories' names. */
static bool read_categories(Value forest, Model *model, Error *error) {
    const Value list = value_at(forest, "cats.enc");
    size_t count = 0;
    if (!list.at || !list.syntax->length(list, &count) || !count || count != model->named_features)
        return true;
    Value *encodings = calloc(count, sizeof *encodings);
    if (!encodings)
        return FAIL_MEMORY(error);
    bool read = list.syntax->items(list, encodings) || REFUSE(error, "cats.enc holds numbers");
    for (size_t i = 0; i < count && read; i++)
        read = add_categories(encodings[i], &model->feature_names[i], error) ||
               FAIL_WITHIN(error, "the categories of feature %zu", i);
    free(encodings);
    return read;
}

/* In older files, dart wraps a whole tree booster. */
static Value find_forest(Value root) {
    const Value booster = value_at(root, "learner.gradient_booster");
    const Value forest = value_at(booster, "model");
    return forest.at ? forest : value_at(booster, "gbtree.model");
}

Value xgboost_trees(Value root) {
    return value_at(find_forest(root), "trees");
}

static bool check_kind(Value root, Error *error) {
    const Value learner = value_at(root, "learner");
    const ShortString name = value_text(learner, "gradient_booster.name");
    if (!learner.at)
        return REFUSE(error, "this is not an XGBoost model: it has no \"learner\"");
    if (same(name.text, "gblinear"))
        return REFUSE(error, "gblinear models are not supported: they are linear, with no trees");
    if (!xgboost_trees(root).at && value_at(learner, "learner_train_param").at)
        return REFUSE(error, "this is XGBoost's configuration, from save_config(), with no trees; "
                             "save the model with save_model(\"model.json\")");
    if (!same(name.text, "gbtree") && !same(name.text, "dart"))
        return REFUSE(error, "the booster \"%s\" is not supported; gbtree and dart are", name.text);
    size_t length = 0;
    const Value trees = xgboost_trees(root);
    return (trees.at && trees.syntax->length(trees, &length)) ||
           REFUSE(error, "the list of trees is missing");
}

static bool read_weights(Value root, size_t tree_count, Numbers *weights, Error *error) {
    const Value booster = value_at(root, "learner.gradient_booster");
    const Value holder = value_at(booster, "weight_drop").at ? booster : find_forest(root);
    if (!value_at(holder, "weight_drop").at && !same(value_text(booster, "name").text, "dart"))
        return true;
    return value_counted(holder, "weight_drop", tree_count, weights, error);
}

/* After early stopping the file has the later trees too, which the scikit-learn classes leave out.
 * Older files do not list where each round starts. */
static bool count_used_trees(Value root, size_t tree_count, Booster *booster, Error *error) {
    const Value attributes = value_at(root, "learner.attributes"), forest = find_forest(root);
    booster->used_trees = tree_count;
    if (!value_at(attributes, "scikit_learn").at || !value_at(attributes, "best_iteration").at)
        return true;
    double best = 0, parallel = 1;
    Numbers starts = {0};
    const bool read =
        value_parameter(attributes, "best_iteration", &best, error) &&
        value_parameter(forest, "gbtree_model_param.num_parallel_tree", &parallel, error) &&
        value_numbers(forest, "iteration_indptr", &starts, error);
    const double used = read && is_index(best + 1, (double)starts.count)
                            ? starts.values[(size_t)(best + 1)]
                            : (best + 1) * parallel * (double)booster->model->outputs;
    if (is_index(used - 1, (double)tree_count))
        booster->used_trees = (size_t)used;
    free(starts.values);
    return read;
}

bool xgboost_open(Value root, size_t tree_count, Model *model, Booster *booster, Error *error) {
    *booster = (Booster){.model = model};
    model->rounds_to_f32 = model->negative_is_no_category = true;
    const Value forest = find_forest(root);
    double claimed = (double)tree_count;
    if (!check_kind(root, error) || !read_shape(root, model, error) ||
        !read_names(root, model, error) || !read_categories(forest, model, error) ||
        !value_parameter(forest, "gbtree_model_param.num_trees", &claimed, error))
        return false;
    if (claimed != (double)tree_count)
        return REFUSE(error, "num_trees is %.15g, and the file has %zu", claimed, tree_count);
    return value_counted(forest, "tree_info", tree_count, &booster->outputs, error) &&
           read_weights(root, tree_count, &booster->weights, error) &&
           count_used_trees(root, tree_count, booster, error);
}

void xgboost_close(Booster *booster) {
    free(booster->outputs.values);
    free(booster->weights.values);
}
