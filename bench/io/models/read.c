/* Tells from its content what a file is. */
#include "formats.h"

#include "onnx.h"
#include "support/encoding.h"
#include "support/files.h"
#include "support/macros.h"

#include <ctype.h>
#include <stdlib.h>
#include <sys/stat.h>

enum { HEAD_BYTES = 512 };

static const char PICKLE[] = "a pickle or joblib file, which only Python can load";
static const char COMPRESSED[] = "a compressed file: unpack it first";
static const char OLD_BINARY[] = "XGBoost's old binary format: load it with XGBoost 3.0 or older";
static const char XGBOOST_DUMP[] = "an XGBoost dump, from dump_model(), which lacks the base score";

/* What people take for models: how each starts, and what else is among its first bytes. */
static const struct {
    const char *start, *marker, *what;
} lookalikes[] = {
    {"\x80\x02", "", PICKLE},
    {"\x80\x03", "", PICKLE},
    {"\x80\x04", "", PICKLE},
    {"\x80\x05", "", PICKLE},
    {"ccopy_reg", "", PICKLE},
    {"\x78\x5E", "", PICKLE}, /* joblib's compression is zlib's */
    {"\x78\x01", "", PICKLE},
    {"\x78\x9C", "", PICKLE},
    {"\x78\xDA", "", PICKLE},
    {"\x1F\x8B", "", "a gzipped file: unpack it first"},
    {"PK\x03\x04", "", COMPRESSED},
    {"BZh", "1AY&SY", COMPRESSED},
    {"\xFD\x37zXZ", "", COMPRESSED},
    {"\x28\xB5\x2F\xFD", "", COMPRESSED},
    {"\x93NUMPY", "", "a NumPy array: rows go to --input"},
    {"version https://git-lfs", "", "a Git LFS pointer: fetch the file with git lfs pull"},
    {"CBM1", "", "a CatBoost model, which is not supported"},
    {"<", "<PMML", "a PMML model, which is not supported"},
    {"svm_type ", "", "a libsvm model, which has no trees"},
    {"%%MatrixMarket", "", "a Matrix Market matrix: rows go to --input"},
    {"binf", "", OLD_BINARY},
    {"booster[", "", XGBOOST_DUMP},
    {"0:[", "yes=", XGBOOST_DUMP},
    {"0:leaf=", "", XGBOOST_DUMP},
    {"[", "nodeid", XGBOOST_DUMP},
    {"{", "\"nodeid\":", XGBOOST_DUMP},
    {"{", "\"max_feature_idx\":", "a LightGBM dump, from dump_model(), which LightGBM cannot load"},
};

static bool head_has(const char *content, size_t bytes, const char *marker) {
    return memmem(content, bytes < HEAD_BYTES ? bytes : HEAD_BYTES, marker, strlen(marker)) != NULL;
}

static bool refuse_as(const char *what, Error *error) {
    return REFUSE(error,
                  "this is %s. A model is saved with save_model(\"model.json\") in XGBoost, "
                  "or save_model(\"model.txt\") in LightGBM",
                  what);
}

static const char *describe_unknown(const char *content, size_t bytes) {
    if (bytes == 0)
        return "an empty file";
    if (bytes > ONNX_HEAD_BYTES && onnx_starts((const unsigned char *)content))
        return "an ONNX model, which is not supported: save the model that it was converted from";
    /* The oldest of these have no signature, but name their booster. */
    if (strlen(content) != bytes &&
        (head_has(content, bytes, "gbtree") || head_has(content, bytes, "gblinear") ||
         head_has(content, bytes, "dart")))
        return OLD_BINARY;
    if (strlen(content) == bytes && *content != '[' &&
        strcspn(content, ",;\t") < strcspn(content, "\n"))
        return "a table, not a model: rows go to --input";
    if (isdigit((unsigned char)content[*content == '-' || *content == '+']) &&
        strcspn(content, ":") < strcspn(content, "\n"))
        return "rows in the libsvm format, not a model";
    return "not an XGBoost or LightGBM model";
}

bool model_parse(const char *content, size_t bytes, Model *model, Error *error) {
    if (content[0] == '{' && content[1] && strchr("iUIlL#", content[1]))
        return xgboost_read_ubjson(content, bytes, model, error);
    const char *text = content + (starts_with(content, "\xEF\xBB\xBF") ? 3 : 0);
    text += strspn(text, " \t\r\n");
    bytes -= (size_t)(text - content);
    for (size_t i = 0; i < COUNT_OF(lookalikes); i++)
        if (starts_with(text, lookalikes[i].start) && head_has(text, bytes, lookalikes[i].marker))
            return refuse_as(lookalikes[i].what, error);
    if (starts_with(text, "tree\n") || starts_with(text, "tree\r") || starts_with(text, "tree "))
        return lightgbm_read(text, model, error);
    if (*text == '{')
        return xgboost_read_json(text, model, error);
    return refuse_as(describe_unknown(text, bytes), error);
}

bool model_read(const char *path, Model *model, Error *error) {
    *model = (Model){.path = path};
    struct stat status;
    if (stat(path, &status) == 0 && S_ISDIR(status.st_mode))
        return REFUSE(error, "%s is a folder; name the model's file in it", path);
    char *content = NULL;
    size_t bytes = 0;
    if (!file_read(path, MODEL_MAX_BYTES, &content, &bytes, error))
        return false;
    if (encoding_is_utf16(content)) { /* as PowerShell and Notepad may save text */
        if (!encoding_to_text(path, &content, bytes, error))
            return false;
        bytes = strlen(content);
    }
    const bool parsed = model_parse(content, bytes, model, error);
    free(content);
    if (parsed)
        return true;
    model_free(model);
    return FAIL_WITHIN(error, "%s", path);
}
