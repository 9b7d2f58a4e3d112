/* XGBoost's UBJSON, read where it lies. A value is a letter for its type and then big-endian data.
 * A list or object may give one type for all its items (`$`) and their count (`#`); with a count
 * it has no closing bracket. One pass checks the whole file, and look-ups then trust it. */
#include "formats.h"

#include "xgboost.h"

typedef struct {
    const uint8_t *at, *end;
    const char *fault; /* the first fault; after it, nothing more is read */
    size_t tree;       /* the one being passed, counting from 1; or 0 */
} Reader;

typedef struct {
    const char *text;
    size_t bytes;
} String;

typedef struct {
    bool is_object, is_counted;
    uint8_t type; /* of all items, or 0 */
    size_t left;  /* if it is counted */
    String key;   /* of the item in hand */
} Container;

static const char CUT_SHORT[] = "the file is cut short, or a count in it is wrong";

static void stop(Reader *reader, const char *why) {
    if (!reader->fault)
        reader->fault = why;
}

static const uint8_t *take(Reader *reader, size_t bytes) {
    if (bytes > (size_t)(reader->end - reader->at))
        stop(reader, CUT_SHORT);
    if (reader->fault)
        return NULL;
    reader->at += bytes;
    return reader->at - bytes;
}

static uint64_t take_bits(Reader *reader, size_t bytes) {
    const uint8_t *data = take(reader, bytes);
    uint64_t bits = 0;
    for (size_t i = 0; data && i < bytes; i++)
        bits = bits << 8 | data[i];
    return bits;
}

static uint8_t take_byte(Reader *reader) {
    return (uint8_t)take_bits(reader, 1);
}

static bool take_if(Reader *reader, uint8_t wanted) {
    bool found = !reader->fault && reader->at < reader->end && *reader->at == wanted;
    reader->at += found;
    return found;
}

/* 0 for a type that is not a number. */
static size_t number_bytes(uint8_t type) {
    static const uint8_t bytes[UINT8_MAX + 1] = {
        ['i'] = 1, ['U'] = 1, ['C'] = 1, ['I'] = 2, ['u'] = 2, ['l'] = 4,
        ['m'] = 4, ['d'] = 4, ['L'] = 8, ['M'] = 8, ['D'] = 8};
    return bytes[type];
}

static double take_number(Reader *reader, uint8_t type) {
    const union {
        uint64_t bits;
        double value;
    } wide = {take_bits(reader, number_bytes(type))};
    const union {
        uint32_t bits;
        float value;
    } narrow = {(uint32_t)wide.bits};
    switch (type) {
    case 'i':
        return (int8_t)wide.bits;
    case 'I':
        return (int16_t)wide.bits;
    case 'l':
        return (int32_t)wide.bits;
    case 'L':
        return (double)(int64_t)wide.bits;
    case 'd':
        return narrow.value;
    case 'D':
        return (float)wide.value;
    default:
        return (double)wide.bits;
    }
}

/* Whatever is counted takes a byte at least, so no count may pass what is left of the file. */
static size_t take_count(Reader *reader) {
    const uint8_t type = take_byte(reader);
    const double count = take_number(reader, type);
    if (!number_bytes(type))
        stop(reader, "the UBJSON is damaged: a length is not a number");
    if (!is_index(count, (double)(reader->end - reader->at) + 1))
        stop(reader, CUT_SHORT);
    return reader->fault ? 0 : (size_t)count;
}

static String take_string(Reader *reader) {
    const size_t bytes = take_count(reader);
    return (String){(const char *)take(reader, bytes), bytes};
}

static bool equals(String string, const char *text) {
    return string.text && string.bytes == strlen(text) &&
           memcmp(string.text, text, string.bytes) == 0;
}

/* After the opening bracket. */
static Container take_header(Reader *reader, uint8_t bracket) {
    Container container = {.is_object = bracket == '{'};
    const bool is_typed = take_if(reader, '$');
    container.type = is_typed ? take_byte(reader) : 0;
    container.is_counted = take_if(reader, '#');
    container.left = container.is_counted ? take_count(reader) : 0;
    if (is_typed && (!container.is_counted || container.is_object || !number_bytes(container.type)))
        stop(reader, reader->at == reader->end ? CUT_SHORT
                                               : "the UBJSON has a typed list of an unknown kind");
    return container;
}

/* Moves to the next item, past its key; false at the end. */
static bool next_item(Reader *reader, Container *container) {
    if (container->is_counted ? container->left == 0
                              : take_if(reader, container->is_object ? '}' : ']'))
        return false;
    container->left -= container->is_counted;
    if (container->is_object)
        container->key = take_string(reader);
    return !reader->fault;
}

static void skip_value(Reader *reader, int depth, bool is_trees);

static void skip_items(Reader *reader, Container container, int depth, bool is_trees) {
    if (container.type) {
        take(reader, container.left * number_bytes(container.type));
        return;
    }
    while (next_item(reader, &container)) {
        reader->tree += is_trees;
        skip_value(reader, depth, equals(container.key, "trees"));
    }
    if (is_trees && !reader->fault)
        reader->tree = 0;
}

static void skip_value(Reader *reader, int depth, bool is_trees) {
    const uint8_t type = take_byte(reader);
    if (depth > MAX_NESTING)
        stop(reader, "it is nested too deep");
    else if (type == '[' || type == '{')
        skip_items(reader, take_header(reader, type), depth + 1, is_trees);
    else if (type == 'S')
        take_string(reader);
    else if (number_bytes(type))
        take(reader, number_bytes(type));
    else if (type != 'T' && type != 'F' && type != 'Z')
        stop(reader, "the UBJSON is damaged: a value has an unknown type");
}

static bool enter(Value value, uint8_t bracket, Reader *reader, Container *container) {
    *reader = (Reader){.at = value.at, .end = value.end};
    if (!value.at || !take_if(reader, bracket))
        return false;
    *container = take_header(reader, bracket);
    return true;
}

static Value find_member(Value object, const char *key) {
    Reader reader;
    Container members;
    if (enter(object, '{', &reader, &members))
        for (; next_item(&reader, &members); skip_value(&reader, 0, false))
            if (equals(members.key, key))
                return (Value){object.syntax, reader.at, reader.end};
    return (Value){0};
}

static bool get_text(Value value, const char **text, size_t *bytes) {
    Reader reader = {.at = value.at, .end = value.end};
    if (!take_if(&reader, 'S'))
        return false;
    const String string = take_string(&reader);
    *text = string.text;
    *bytes = string.bytes;
    return true;
}

static bool get_length(Value list, size_t *length) {
    Reader reader;
    Container items;
    if (!enter(list, '[', &reader, &items))
        return false;
    for (*length = items.left; !items.is_counted && next_item(&reader, &items); ++*length)
        skip_value(&reader, 0, false);
    return true;
}

static bool get_numbers(Value list, double *numbers) {
    Reader reader;
    Container items;
    if (!enter(list, '[', &reader, &items))
        return false;
    while (next_item(&reader, &items)) {
        const uint8_t type = items.type ? items.type : take_byte(&reader);
        if (!number_bytes(type) && type != 'T' && type != 'F')
            return false;
        *numbers++ = number_bytes(type) ? take_number(&reader, type) : type == 'T';
    }
    return true;
}

static bool get_items(Value list, Value *values) {
    Reader reader;
    Container items;
    if (!enter(list, '[', &reader, &items) || items.type)
        return false;
    for (; next_item(&reader, &items); skip_value(&reader, 0, false))
        *values++ = (Value){list.syntax, reader.at, reader.end};
    return true;
}

static const Syntax UBJSON = {find_member, get_text, get_length, get_numbers, get_items};

static bool check_syntax(const uint8_t *content, size_t bytes, Error *error) {
    Reader reader = {.at = content, .end = content + bytes};
    skip_value(&reader, 0, false);
    if (reader.at != reader.end)
        stop(&reader, "more bytes follow the model");
    if (!reader.fault)
        return true;
    error_set(error, EXIT_USAGE, "byte %td: %s", reader.at - content, reader.fault);
    return reader.tree > 0 && FAIL_WITHIN(error, "tree %zu", reader.tree - 1);
}

static bool add_trees(Value trees, const Booster *booster, Error *error) {
    Reader reader;
    Container items;
    if (!enter(trees, '[', &reader, &items) || items.type)
        return REFUSE(error, "the list of trees holds no trees");
    for (size_t number = 0; number < booster->used_trees && next_item(&reader, &items); number++) {
        if (!xgboost_add_tree(booster, number, (Value){&UBJSON, reader.at, reader.end}, error))
            return false;
        skip_value(&reader, 0, false);
    }
    return true;
}

bool xgboost_read_ubjson(const char *content, size_t bytes, Model *model, Error *error) {
    SET_TEXT(model->format, "XGBoost UBJSON");
    if (!check_syntax((const uint8_t *)content, bytes, error))
        return false;
    const Value root = {&UBJSON, content, content + bytes}, trees = xgboost_trees(root);
    size_t tree_count = 0;
    get_length(trees, &tree_count);
    Booster booster;
    const bool read =
        xgboost_open(root, tree_count, model, &booster, error) && add_trees(trees, &booster, error);
    xgboost_close(&booster);
    return read;
}
