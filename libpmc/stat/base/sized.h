/* SPDX-License-Identifier: BSD-2-Clause */
/* Gives libpmcstat the copying of sized options that it shares with libpmc. */
#ifndef STAT_SIZED_H
#define STAT_SIZED_H

#include "../../sized.h"

#define stat_copy_options sized_copy_options

#endif /* STAT_SIZED_H */
