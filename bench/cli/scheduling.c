#include "commands.h"

bool command_jobs(const Options *options, Error *error) {
    return fail(error, EXIT_USAGE, "jobs %.40s is not available yet", options->words[0]);
}
