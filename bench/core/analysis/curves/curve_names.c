#include "curve_names.h"

#include "io/dtype.h"

#include <ctype.h>

/* Names the curves of the first one's workload, by the settings that not all of them share.
 * A pattern's counts come with their names, and all of them if it is not in its usual shape. */
static void name_workload(Curve *first, const Curve *end) {
    Settings shared = {0};
    settings_read(&shared, key_sweep_params(&first->key).text);
    for (const Curve *curve = first; curve < end; curve++) {
        if (!same(curve->key.workload, first->key.workload))
            continue;
        Params params = key_sweep_params(&curve->key);
        for (size_t i = shared.count; i-- > 0;)
            if (!same(setting_in(params.text, shared.names[i]).text, shared.values[i]))
                settings_remove(&shared, short_string("%s", shared.names[i]).text);
    }
    if (dtype_is_reduced(first->key.dtype))
        settings_remove(&shared, "dtype");
    settings_remove(&shared, "situation");
    for (Curve *curve = first; curve < end; curve++) {
        if (!same(curve->key.workload, first->key.workload))
            continue;
        Settings own = {0};
        settings_read(&own, key_sweep_params(&curve->key).text);
        settings_remove(&own, "keep");
        curve->name = short_string("%s", curve->key.workload);
        for (size_t i = 0; i < own.count; i++) {
            bool differs = !settings_get(&shared, own.names[i]);
            bool is_count =
                curve->suite == SUITE_PATTERNS && isdigit((unsigned char)own.values[i][0]);
            if (is_count && (differs || !(curve->traits & TRAIT_OWN_SWEEP)))
                APPEND(curve->name.text, " %s=%s", own.names[i], own.values[i]);
            else if (differs)
                APPEND(curve->name.text, " %s", own.values[i]);
        }
        if (curve->key.keep != KEEP_NONE)
            APPEND(curve->name.text, ", %s kept", keep_names[curve->key.keep]);
    }
}

void curves_name(Curve *curves, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (!curves[i].name.text[0])
            name_workload(&curves[i], curves + count);
}
