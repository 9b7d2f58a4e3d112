/* The samples, as sites that break the unexplained time down. */
#ifndef WATCH_RECORD_SAMPLED_H
#define WATCH_RECORD_SAMPLED_H

#include "commands/watch/recording.h"
#include "profile.h"

/* The recording has its other sites already. */
bool sampled_add(const Profile *profile, const Monitor *monitor, Recording *recording,
                 Error *error);

#endif
