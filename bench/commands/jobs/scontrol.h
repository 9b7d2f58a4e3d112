/* What scontrol knows of Slurm's nodes and sinfo does not. */
#ifndef JOBS_SCONTROL_H
#define JOBS_SCONTROL_H

#include "sinfo.h"

/* Sets each offer's architecture, and lowers its CPUs and memory by what its nodes keep for the
 * system. */
bool scontrol_complete(Offers *offers, Error *error);

#endif
