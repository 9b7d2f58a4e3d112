#include "find_out.h"

#include <math.h>

#define SAY(...) APPEND(out->text, __VA_ARGS__)

const char *const find_out_names[] = {[FIND_NOTHING] = "",
                                      [FIND_BYTES] = "bytes",
                                      [FIND_ITEMS] = "items",
                                      [FIND_LAUNCHES] = "launches",
                                      [FIND_BY_MEASURING] = "measurement"};

static void on_bytes(const Prediction *prediction, LongString *out) {
    double most = max_bytes_to_win(prediction);
    SAY("Find out how many bytes a call reads and writes, by adding up its arrays (--bytes-in, "
        "--bytes-out). ");
    if (most > 0)
        SAY("The GPU can win only with less than about %s in all.", format_bytes(most).text);
    else
        SAY("Any copy would lose, so the GPU can win only if the data stays there (--keep).");
}

static void on_items(const Prediction *prediction, LongString *out) {
    double fewest = min_items_to_win(prediction);
    bool lacks_launches = isnan(prediction->input.loop.launches);
    if (lacks_launches)
        SAY("It depends on the independent items and the launches. ");
    SAY("Find out first how many iterations do not depend on each other (--items). ");
    if (fewest > 0)
        SAY("A sure win takes %s or more%s.", format_count(fewest).text,
            lacks_launches ? ", in one launch" : "");
    else
        SAY("Few would rule the GPU out; with many, only a measurement can tell.");
}

static void on_launches(const Prediction *prediction, LongString *out) {
    SAY("Find out how many steps of a call must wait for the one before, as each is a launch "
        "(--launches). With more than about %s, the CPU wins.",
        format_count(max_launches_to_win(prediction)).text);
}

LongString find_out_sentence(const Prediction *prediction) {
    LongString text = {""}, *out = &text;
    switch (prediction->find_out) {
    case FIND_NOTHING:
        if (prediction->winner == WINNER_NONE)
            SAY("That is too little to be worth a port.");
        break;
    case FIND_BYTES:
        on_bytes(prediction, out);
        break;
    case FIND_ITEMS:
        on_items(prediction, out);
        break;
    case FIND_LAUNCHES:
        on_launches(prediction, out);
        break;
    case FIND_BY_MEASURING:
        SAY("The range reaches both ways, so find out by measuring: `breakeven try` runs the loop "
            "itself.");
        break;
    }
    return text;
}
