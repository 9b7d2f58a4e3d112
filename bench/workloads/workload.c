#include "workload.h"

#include "support/text.h"

const Workload *workload_built_in(size_t index) {
    static const Workload *const files[] = {
#define WORKLOAD(name, bits) name##_workloads,
#include "list.h"
        NULL};
    for (size_t file = 0; files[file]; file++)
        for (const Workload *workload = files[file]; workload->base.name; workload++)
            if (index-- == 0)
                return workload;
    return NULL;
}

const Option *option_built_in(const char *name) {
    for (size_t i = 0; workload_built_in(i); i++)
        for (const Option *option = workload_built_in(i)->options; option && option->name; option++)
            if (same(option->name, name))
                return option;
    return NULL;
}

/* A plug-in only names its options. One that is also a flag behaves as that flag does. */
Option workload_option(const Workload *workload, size_t index) {
    if (workload->options)
        return workload->options[index];
    const char *name = workload->base.options ? workload->base.options[index] : NULL;
    return name && option_built_in(name) ? *option_built_in(name) : (Option){.name = name};
}

Option workload_option_named(const Workload *workload, const char *name) {
    Option option = workload_option(workload, 0);
    for (size_t i = 1; option.name && !same(option.name, name); i++)
        option = workload_option(workload, i);
    return option;
}
