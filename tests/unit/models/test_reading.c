/* Small models with known margins, edited as people and accidents edit them. The argument is this
 * folder. */
#include "../expect.h"

#include "io/models/formats.h"
#include "support/files.h"
#include "support/macros.h"

#include <stdlib.h>

typedef struct {
    char *data;
    size_t bytes;
} Content;

/* For a literal, which may hold NULs. */
#define BYTES(literal) ((Content){literal, sizeof(literal) - 1})

static Content json, ubjson, lightgbm, vectors;

static Content load(const char *folder, const char *name) {
    Content content = {0};
    Error error = {0};
    if (!file_read(path_join(folder, name).text, 1 << 16, &content.data, &content.bytes, &error))
        abort();
    return content;
}

/* With every `old` replaced. The result lasts until the next call, whose argument it may be. */
static Content edit_bytes(Content content, Content old, Content new) {
    static char edited[1 << 16];
    char draft[sizeof edited];
    size_t bytes = 0, edits = 0;
    for (size_t i = 0; i < content.bytes;) {
        const bool found =
            old.bytes <= content.bytes - i && memcmp(content.data + i, old.data, old.bytes) == 0;
        memcpy(draft + bytes, found ? new.data : content.data + i, found ? new.bytes : 1);
        bytes += found ? new.bytes : 1;
        i += found ? old.bytes : 1;
        edits += found;
    }
    EXPECT_FOR(old.data, edits > 0);
    draft[bytes] = '\0';
    return (Content){memcpy(edited, draft, bytes + 1), bytes};
}

static Content edit(Content content, char *old, char *new) {
    return edit_bytes(content, (Content){old, strlen(old)}, (Content){new, strlen(new)});
}

static bool read_as_file(Content content, Model *model, Error *error) {
    static char path[32];
    FILE *file = tmpfile();
    if (!file || fwrite(content.data, 1, content.bytes, file) != content.bytes || fflush(file))
        abort();
    SET_TEXT(path, "/proc/self/fd/%d", fileno(file));
    const bool read = model_read(path, model, error);
    fclose(file);
    return read;
}

static double margin(Content content, double first, double second) {
    Model model;
    Error error = {0};
    double found = NAN, magnitude = 0;
    if (EXPECT_FOR(error.message, read_as_file(content, &model, &error)))
        model_score(&model, (double[]){first, second}, &found, &magnitude);
    model_free(&model);
    return found;
}

static void expect_refusal(Content content, const char *cause) {
    Model model;
    Error error = {0};
    EXPECT_FOR(cause, !read_as_file(content, &model, &error) && !model.nodes && !model.bases);
    expect_at(error.status == EXIT_USAGE && strstr(error.message, cause), __FILE__, __LINE__, cause,
              error.message);
    model_free(&model);
}

static void expect_names(Content content, const char *wanted) {
    Model model;
    Error error = {0};
    ShortString names = {""};
    EXPECT_FOR(error.message, read_as_file(content, &model, &error));
    for (size_t i = 0; i < model.named_features; i++)
        APPEND(names.text, "<%s>", model.feature_names[i].name);
    EXPECT_TEXT(names.text, wanted);
    model_free(&model);
}

/* The last line's end may be lost. */
static void every_prefix_is_refused(Content content, size_t recognisable_bytes) {
    const size_t whole = content.bytes - (content.data[content.bytes - 1] == '\n');
    for (size_t bytes = 0; bytes < whole; bytes++)
        expect_refusal((Content){content.data, bytes},
                       bytes < recognisable_bytes ? "" : "the file is cut short");
}

static void xgboost_rules_hold(Content content) {
    EXPECT(margin(content, 2, 0) == 11 && margin(content, NAN, 0) == 11);
    EXPECT(margin(content, 2.5, 0) == 13 && margin(content, 2.4999999999, 0) == 13);
    EXPECT(margin(content, 3, 70.9) == 13 && margin(content, 3, NAN) == 13);
    EXPECT(margin(content, 3, 69) == 12 && margin(content, 3, -0.5) == 12);
    EXPECT(margin(content, 3, INFINITY) == 12);
}

static void lightgbm_rules_hold(Content content) {
    EXPECT(margin(content, 2.5, 0) == 11 && margin(content, NAN, 0) == 11);
    EXPECT(margin(content, 2.5000000001, 0) == 12 && margin(content, 3, 70.9) == 12);
    EXPECT(margin(content, 3, -0.5) == 12 && margin(content, 3, -1) == 13);
    EXPECT(margin(content, 3, 69) == 13 && margin(content, 3, NAN) == 13);
    EXPECT(margin(content, 3, INFINITY) == 13);
}

static void lightgbm_has_a_band_of_zeros(void) {
    EXPECT(margin(edit(lightgbm, "=2.5", "=0"), MODEL_ZERO, 0) == 11);
    EXPECT(margin(edit(lightgbm, "=2.5", "=0"), 1.1e-35, 0) == 12);
    EXPECT(margin(edit(lightgbm, "=2.5", "=-1.0000000180025095e-35"), -MODEL_ZERO, 0) == 12);
    EXPECT(margin(edit(lightgbm, "=2.5", "=-1.0000000180025095e-35"), -1.1e-35, 0) == 11);
    EXPECT(margin(edit(edit(lightgbm, "=2.5", "=-1"), "=10 9", "=2 9"), NAN, 0) == 12);
    EXPECT(margin(edit(lightgbm, "=10 9", "=4 9"), 1e-36, 0) == 12);
    EXPECT(margin(edit(lightgbm, "=2.5", "=inf"), INFINITY, 0) == 11);
}

static void lightgbm_is_read_however_it_was_saved(void) {
    lightgbm_rules_hold(edit(lightgbm, "\n", "\r\n"));
    lightgbm_rules_hold(edit(lightgbm, "tree\nversion", "\xEF\xBB\xBFtree\nversion"));
    lightgbm_rules_hold(edit(lightgbm, "=1 2 3", "=1  2 3 "));
    lightgbm_rules_hold(edit(lightgbm, "of trees\n", "of trees\n\npandas_categorical:[[\"a\"]]"));
    lightgbm_rules_hold(edit(lightgbm, "end of trees\n", "\nfeature importances:\na=1\n"));
    lightgbm_rules_hold(edit(lightgbm, "end of trees\n", "feature_importances:\n"));
    char wide[2048] = "\xFF\xFE";
    for (size_t i = 0; i < lightgbm.bytes; i++)
        wide[2 + 2 * i] = lightgbm.data[i];
    lightgbm_rules_hold((Content){wide, 2 + 2 * lightgbm.bytes});
}

typedef struct {
    char *old, *new;
    const char *cause;
} Damage;

static void expect_refusals(Content content, const Damage *damages, size_t count) {
    for (size_t i = 0; i < count; i++)
        expect_refusal(edit(content, damages[i].old, damages[i].new), damages[i].cause);
}

static const Damage lightgbm_damages[] = {
    {"left_child=-1 -2", "left_child=-1 0", "tree 1: node 0 is reached twice"},
    {"left_child=-1 -2", "left_child=-1 -1", "tree 1: leaf 0 is reached twice"},
    {"right_child=1 -3", "right_child=2 -3", "tree 1: node 0: its child 2 is out of range"},
    {"right_child=1 -3", "right_child=1 -4", "tree 1: node 1: its child -4 is out of range"},
    {"right_child=1 -3", "right_child=-2 -3", "tree 1: some of its 3 leaves cannot be reached"},
    {"split_feature=0 1", "split_feature=0 2", "tree 1: node 1: it tests feature 2"},
    {"split_feature=0 1\n", "", "tree 1: the line split_feature= is missing"},
    {"=1 2 3", "=1 2", "tree 1: leaf_value has 2 values, and needs 3"},
    {"=1 2 3", "=1 2,5 3", "tree 1: value 2 of leaf_value is not a number"},
    {"=1 2 3", "=1 1e39 3", "tree 1: leaf 1: its value, 1e+39, is not a finite f32"},
    {"=2.5 0", "=nan 0", "tree 1: node 0: its threshold is not a number"},
    {"=2.5 0", "=2.5 1", "tree 1: node 1: it uses category set 1"},
    {"2.5 0\ndecision_type=10", "0 0\ndecision_type=1", "set 0 belongs to another node"},
    {"=10 9", "=12 9", "decision_type 12 is unknown"},
    {"boundaries=0 3", "boundaries=3 0", "value 2 of cat_boundaries is out of order"},
    {"=1 0 64", "=1 0 4294967296", "not a 32-bit word"},
    {"num_leaves=3", "num_leaves=60000000", "leaf_value has 3 values, and needs 60000000"},
    {"num_leaves=3", "num_leaves=99999999999", "num_leaves is 99999999999, and may be 1 to"},
    {"idx=1", "idx=16777216", "16777217 features, and a model may have 1 to 16777216"},
    {"iteration=1", "iteration=10001", "10001 outputs, and a model may have 1 to 10000"},
    {"iteration=1", "iteration=3", "2 trees do not divide among 3 outputs"},
    {"label_index=0", "tree_sizes=9 9 9", "tree_sizes lists 3 trees, and the file has 2"},
    {"of trees\n", "of trees\nparameters:\n[boos", "cut short in its parameters"},
    {"is_linear=0", "is_linear=1", "tree 1: linear trees"},
};

static void ubjson_damage_is_refused(void) {
    const Content list = BYTES("left_children[$l#L\0\0\0\0\0\0\0\5\0\0\0\1");
    expect_refusal(edit_bytes(ubjson, list, BYTES("left_children[$l#L\0\0\0\0\0\0\0\5\0\0\0\0")),
                   "tree 1: node 0 is reached twice");
    expect_refusal(edit_bytes(ubjson, list, BYTES("left_children[$l#L\x40\0\0\0\0\0\0\0")),
                   "tree 1: byte ");
    expect_refusal(edit_bytes(ubjson, list, BYTES("left_children[$Z#i\5")), "of an unknown kind");
    expect_refusal(BYTES("{i\1a[#i\xFF}"), "a count in it is wrong");
    expect_refusal(BYTES("{i\1aZ}}"), "more bytes follow");
    expect_refusal(BYTES("{i\1aZ}"), "it has no \"learner\"");
    static char nested[1 << 20] = "{i\1a";
    memset(nested + 4, '[', sizeof nested - 4);
    expect_refusal((Content){nested, sizeof nested}, "nested too deep");
    xgboost_rules_hold(edit_bytes(ubjson, BYTES("split_type[$U#L\0\0\0\0\0\0\0\5\0\0\1\0\0"),
                                  BYTES("split_type[Fi\0TU\0I\0\0]")));
}

static void lookalikes_are_named(const char *folder) {
    expect_refusal(BYTES(""), "an empty file");
    expect_refusal(BYTES("\x80\x04\x95\0\0xgboost.core"), "pickle or joblib");
    expect_refusal(BYTES("\x78\x5E\xED\x9D"), "pickle or joblib");
    expect_refusal(BYTES("\x1F\x8B\x08\0"), "gzipped");
    expect_refusal(BYTES("binf\0\0\0?"), "old binary format");
    expect_refusal(BYTES("\0\0\0?\4\0\0\0reg:linear\6\0\0\0\0\0\0\0gbtree"), "old binary format");
    expect_refusal(BYTES("booster[0]:\n0:[f0<2.5] yes=1,no=2,missing=1\n"), "XGBoost dump");
    expect_refusal(BYTES("[\n  { \"nodeid\": 0, \"depth\": 0 }]"), "XGBoost dump");
    expect_refusal(BYTES("{\"name\": \"tree\", \"max_feature_idx\": 9}"), "LightGBM dump");
    expect_refusal(BYTES("tree,height\noak,20\n"), "a table, not a model");
    expect_refusal(BYTES("\x08\x0A\x12\x08skl2onnx"), "an ONNX model");
    expect_refusal(BYTES("svm_type c_svc\nkernel_type rbf\n"), "a libsvm model");
    expect_refusal(BYTES("1 1:0.5 3:2\n"), "rows in the libsvm format");
    expect_refusal(BYTES("hello\n"), "not an XGBoost or LightGBM model");
    Model model;
    Error error = {0};
    EXPECT(!model_read(folder, &model, &error) && strstr(error.message, "is a folder"));
    EXPECT(!model_read(path_join(folder, "absent").text, &model, &error) &&
           error.status == EXIT_USAGE);
}

static void print_chain(FILE *out, const char *key, int count, int first, int step) {
    fprintf(out, "%s=", key);
    for (int i = 0; i < count; i++)
        fprintf(out, "%d ", first + i * step);
}

/* Split i sends x <= i to leaf i, and the rest on. */
static void depth_costs_no_stack(void) {
    enum { DEPTH = 200000 };
    Content chain = {0};
    FILE *out = open_memstream(&chain.data, &chain.bytes);
    fprintf(out, "tree\nnum_class=1\nmax_feature_idx=1\nTree=0\nnum_cat=0\nnum_leaves=%d",
            DEPTH + 1);
    print_chain(out, "\nleaf_value", DEPTH + 1, 0, 1);
    print_chain(out, "\nsplit_feature", DEPTH, 0, 0);
    print_chain(out, "\ndecision_type", DEPTH, 0, 0);
    print_chain(out, "\nthreshold", DEPTH, 0, 1);
    print_chain(out, "\nleft_child", DEPTH, -1, -1);
    print_chain(out, "\nright_child", DEPTH - 1, 1, 1);
    fprintf(out, "%d\nend of trees\n", ~DEPTH);
    fclose(out);
    EXPECT(margin(chain, 1e9, 0) == DEPTH);
    free(chain.data);
}

#ifdef HAVE_JSON_C
static const Damage json_damages[] = {
    {"[1, -1, 3,", "[1, -1, 0,", "tree 1: node 0 is reached twice"},
    {"[1, -1, 3,", "[1, -1, 4,", "tree 1: node 4 is reached twice"},
    {"[1, -1, 3,", "[1, -1, 5,", "tree 1: node 2: its child 5 is out of range"},
    {"[2, -1, 4,", "[-1, -1, 4,", "tree 1: node 0: its child -1 is out of range"},
    {"[1, -1, 3,", "[1, -1,", "tree 1: left_children has 4 values, and needs 5"},
    {"[1, -1, 3,", "[1, -1, null,", "tree 1: left_children holds something that is not a number"},
    {"[1, -1, 3,", "[1, -1 3,", "tree 1: byte 986: the JSON is damaged"},
    {"indices\": [0, 0, 1", "indices\": [0, 0, 2", "tree 1: node 2: it tests feature 2"},
    {"type\": [0, 0, 1", "type\": [2, 0, 1", "tree 1: node 0: split_type 2 is unknown"},
    {"type\": [0, 0, 1", "type\": [1, 0, 1", "tree 1: node 0: it is categorical, and is not in"},
    {"NaN, 2E0", "NaN, NaN", "tree 1: node 3: its value, nan, is not a finite f32"},
    {"[0, 70]", "[0, -70]", "tree 1: node 2: category -70 is out of order or range"},
    {"sizes\": [2]", "sizes\": [3]", "tree 1: node 2: its categories overlap others or are out"},
    {"nodes\": [2]", "nodes\": [5]", "tree 1: categories_nodes names node 5"},
    {"nodes\": \"5\"", "nodes\": \"99999999\"", "left_children has 5 values, and needs 99999999"},
    {"nodes\": \"5\"", "nodes\": \"-5\"", "tree 1: num_nodes is -5"},
    {"vector\": \"1\"", "vector\": \"7\"", "tree 0: its leaves hold 7 values"},
    {"info\": [0, 0]", "info\": [0, 1]", "tree 1: it adds to output 1"},
    {"info\": [0, 0]", "info\": [0]", "tree_info has 1 values, and needs 2"},
    {"trees\": \"2\"", "trees\": \"2000000000\"", "num_trees is 2000000000, and the file has 2"},
    {"class\": \"0\"", "class\": \"1000000000\"", "1000000000 outputs"},
    {"[0E0]\"", "[0E0,1E0]\"", "base_score has 2 values for 1 outputs"},
    {"reg:squarederror", "count:poisson", "base_score 0 gives no finite margin"},
    {"reg:squarederror", "my\\u001bown", "the objective \"my?own\" is not supported"},
    {"gbtree\"", "gblinear\"", "gblinear models are not supported"},
    {"gbtree\"", "dart\"", "weight_drop is missing"},
    {"2]}\n", "2]}{}", "more text follows the model"},
    {"\"attributes\": {}", "\"a\": [[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[", "nested more than 32 deep"},
};

static void thresholds_are_exact(void) {
    /* By way of a double, this text would become the next f32. */
    const float awkward = 7.038531e-26F;
    EXPECT(margin(edit(json, "2.5E0", "7.038531E-26"), awkward, 0) == 13);
    EXPECT(margin(edit(json, "2.5E0", "7.038531E-26"), nextafterf(awkward, 0), 0) == 11);
    EXPECT(margin(edit(json, "2.5E0", "0E0"), -0.0, 0) == 13);
    EXPECT(margin(edit(json, "2.5E0", "Infinity"), INFINITY, 0) == 13);
    EXPECT(margin(edit(json, "2.5E0", "Infinity"), 3.4e38, 0) == 11);
    EXPECT(margin(edit(json, "2.5E0", "-Infinity"), -INFINITY, 0) == 13);
    EXPECT(margin(edit(json, "2.5E0", "-Infinity"), NAN, 0) == 11);
    EXPECT(margin(edit(json, "2.5E0", "NaN"), -1, 0) == 13);
}

static double base_margin(char *objective, char *score, char *version) {
    const Content content = edit(edit(json, "reg:squarederror", objective), "[0E0]\"", score);
    return margin(edit(content, "[3, 4, 2]", version), 0, 0) - 11;
}

/* The figures are those of XGBoost's own versions. */
static void bases_follow_the_version(void) {
    EXPECT_NEAR(base_margin("binary:logistic", "[0E0]\"", "[3, 2, 0]"), -13.81551, 1e-6);
    EXPECT_NEAR(base_margin("binary:logistic", "[1E-9]\"", "[3, 1, 3]"), -20.72327, 1e-6);
    EXPECT_NEAR(base_margin("binary:logitraw", "3E-1\"", "[1, 3, 3]"), 0.3, 1e-6);
    EXPECT_NEAR(base_margin("binary:logitraw", "3E-1\"", "[1, 3, 0]"), -0.847298, 1e-6);
}

static void absurd_json_is_refused_unparsed(void) {
    static char many[1 << 20] = "{\"learner\":[";
    for (size_t i = strlen(many); i < sizeof many; i++)
        many[i] = "{},"[i % 3];
    many[sizeof many - 2] = ']', many[sizeof many - 1] = '}';
    expect_refusal((Content){many, sizeof many}, "passes JSON's limit");
}

static void json_is_read(void) {
    xgboost_rules_hold(json);
    xgboost_rules_hold(edit(edit(json, "\n", "\r\n"), "{\"learner", "\xEF\xBB\xBF {\"learner"));
    xgboost_rules_hold(
        edit(json, "names\": []", "names\": [\"trees\", \"\\\"trees\\\": [{\\\\\"]"));
    xgboost_rules_hold(edit(json, "left\": [1, 0,", "left\": [true, false,"));
    expect_names(json, "");
    expect_names(edit(json, "names\": []", "names\": [\"\\u00e9 x\", \"b\"]"), "<é x><b>");
    expect_refusal(edit(json, "names\": []", "names\": [\"a\", null]"), "not a name");
    thresholds_are_exact();
    bases_follow_the_version();
    every_prefix_is_refused(json, sizeof "{\"learner\"");
    expect_refusals(json, json_damages, COUNT_OF(json_damages));
    expect_refusal(edit(vectors, "\"leaf_weights\":[", "\"leaf_weights\":[],\"lost\":["),
                   "tree 0: leaf_weights has 0 values");
    expect_refusal(BYTES("{\"learner\":{\"learner_train_param\":{}}}"), "save_config()");
    expect_refusal(BYTES("{\"rows\":[1,2]}"), "not an XGBoost model");
    absurd_json_is_refused_unparsed();
}
#else
static void json_is_read(void) {
    expect_refusal(json, "libjson-c-dev");
}
#endif

int main(int count, char **arguments) {
    if (!EXPECT(count == 2))
        return conclude();
    json = load(arguments[1], "corpus/json/small.json");
    vectors = load(arguments[1], "corpus/json/vectors.json");
    ubjson = load(arguments[1], "corpus/ubjson/small.ubj");
    lightgbm = load(arguments[1], "corpus/lightgbm/small.txt");
    json_is_read();
    xgboost_rules_hold(ubjson);
    every_prefix_is_refused(ubjson, 2);
    ubjson_damage_is_refused();
    expect_names(edit_bytes(ubjson, BYTES("feature_names[#L\0\0\0\0\0\0\0\0"),
                            BYTES("feature_names[Si\1aSi\2bc]")),
                 "<a><bc>");
    expect_names(edit(lightgbm, "\n", "\r\n"), "<a><b>");
    expect_names(edit(lightgbm, "=a b", "=a b c"), "");
    lightgbm_rules_hold(lightgbm);
    lightgbm_has_a_band_of_zeros();
    lightgbm_is_read_however_it_was_saved();
    every_prefix_is_refused(lightgbm, sizeof "tree");
    expect_refusals(lightgbm, lightgbm_damages, COUNT_OF(lightgbm_damages));
    depth_costs_no_stack();
    lookalikes_are_named(arguments[1]);
    return conclude();
}
