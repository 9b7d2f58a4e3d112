#include "flags.h"

#include "support/quantity.h"

static const Flag help_flag = {"help", "", "this text", .kind = FLAG_SWITCH};

static bool is_end(const Flag *row) {
    return !row->name && !row->group;
}

void flag_print_help(FILE *out, const char *name, const char *value, const char *help) {
    text_print_wrapped(
        out, short_string("  %-20s ", short_string("--%s %s", name, value).text).text, help);
}

static void print_group(FILE *out, const FlagGroup *group) {
    for (const Flag *row = group->flags; !is_end(row); row++) {
        if (row->group)
            print_group(out, row->group);
        else
            flag_print_help(out, row->name, row->value, row->help);
    }
    if (group->print_more)
        group->print_more(out);
}

void flags_print_help(FILE *out, const FlagGroup *group) {
    print_group(out, group);
    flag_print_help(out, help_flag.name, help_flag.value, help_flag.help);
}

/* The flag's offset comes back counted from the start of this group's struct. */
static bool find_flag(const FlagGroup *group, const char *name, Flag *flag) {
    for (const Flag *row = group->flags; !is_end(row); row++) {
        if (row->group && find_flag(row->group, name, flag)) {
            flag->offset += row->offset;
            return true;
        }
        if (row->name && same(row->name, name)) {
            *flag = *row;
            return true;
        }
    }
    return group->find_more && group->find_more(name, flag);
}

static void set_defaults(const FlagGroup *group, char *values) {
    for (const Flag *row = group->flags; !is_end(row); row++)
        if (row->group)
            set_defaults(row->group, values + row->offset);
    if (group->set_defaults)
        group->set_defaults(values);
}

static bool check(const FlagGroup *group, const char *values, Error *error) {
    if (group->check && !group->check(values, error))
        return false;
    for (const Flag *row = group->flags; !is_end(row); row++)
        if (row->group && !check(row->group, values + row->offset, error))
            return false;
    return true;
}

const char *flag_read_int(const char *text, size_t min, size_t max, int *value) {
    static ShortString wrong;
    size_t count = 0;
    wrong = short_string("expected a whole number from %zu to %zu", min, max);
    if (parse_count(text, &count) || count < min || count > max)
        return wrong.text;
    *value = (int)count;
    return NULL;
}

static const char *read_value(const Flag *flag, const char *text, void *field) {
    switch (flag->kind) {
    case FLAG_TEXT:
        if (*(const char **)field)
            return "it is given twice";
        *(const char **)field = text;
        return NULL;
    case FLAG_REPEATED: {
        Repeated *repeated = field;
        if (repeated->count == MAX_REPEATS)
            return "it is given too often";
        repeated->values[repeated->count++] = text;
        return NULL;
    }
    case FLAG_SETTING:
        return settings_set(field, flag->name, text) ? NULL : "that is too long";
    case FLAG_COUNT:
        return parse_count(text, field);
    case FLAG_SECONDS:
        return parse_seconds(text, field);
    default:
        return flag->read(text, field);
    }
}

typedef struct {
    Grammar grammar;
    char **next, **end;
    char *values;
    Arguments *arguments;
} Parser;

/* Its value may be the next argument. */
static bool read_flag(Parser *parser, const char *given, Error *error) {
    const char *command = parser->grammar.command;
    size_t length = strcspn(given, "=");
    ShortString name = {""};
    if (starts_with(given, "--"))
        name = short_string("%.*s", (int)length - 2, given + 2);
    Flag flag = help_flag;
    void *field = &parser->arguments->wants_help;
    if (find_flag(parser->grammar.flags, name.text, &flag))
        field = parser->values + flag.offset;
    else if (!same(name.text, help_flag.name))
        return FAIL(error, EXIT_USAGE, "%s has no option %.*s; `breakeven %s --help` lists them",
                    command, (int)length, given, command);
    bool has_next = parser->next < parser->end;
    if (flag.kind == FLAG_SWITCH) {
        *(bool *)field = true;
        if (flag.ignored_word && has_next && same(*parser->next, flag.ignored_word))
            parser->next++;
        return !given[length] || FAIL(error, EXIT_USAGE, "--%s takes no value", flag.name);
    }
    const char *text = given[length] ? given + length + 1 : has_next ? *parser->next++ : "";
    if (!*text || (!given[length] && starts_with(text, "--")))
        return FAIL(error, EXIT_USAGE, "--%s needs a value: %s", flag.name, flag.help);
    const char *wrong = read_value(&flag, text, field);
    return !wrong || FAIL(error, EXIT_USAGE, "--%s %.80s: %s", flag.name, text, wrong);
}

bool flags_read(Grammar grammar, int count, char **texts, void *values, Arguments *arguments,
                Error *error) {
    Parser parser = {grammar, texts, texts + count, values, arguments};
    *arguments = (Arguments){0};
    set_defaults(grammar.flags, values);
    bool flags_ended = false;
    while (parser.next < parser.end) {
        const char *text = *parser.next++;
        if (!flags_ended && same(text, "--")) {
            flags_ended = true;
        } else if (flags_ended && grammar.takes_program && arguments->count == 0) {
            arguments->program = parser.next - 1;
            arguments->words[arguments->count++] = text;
            break;
        } else if (!flags_ended && text[0] == '-') {
            if (!read_flag(&parser, same(text, "-h") ? "--help" : text, error))
                return false;
        } else if (arguments->count < MAX_WORDS) {
            arguments->words[arguments->count++] = text;
            arguments->before_dashes += !flags_ended;
        } else {
            return FAIL(error, EXIT_USAGE, "more than %d arguments", MAX_WORDS);
        }
    }
    return check(grammar.flags, values, error);
}
