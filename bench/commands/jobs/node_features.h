/* Which of the features that a site gave its Slurm nodes name hardware that is measured. Nodes also
 * have features for their rack or network, and a job for each of those would be waste. */
#ifndef JOBS_NODE_FEATURES_H
#define JOBS_NODE_FEATURES_H

#include "sinfo.h"

/* Sets each offer's GPU and CPU features, and its architecture if a feature is the name of one. */
bool node_features_sort(Offers *offers, Error *error);

#endif
