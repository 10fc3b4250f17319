/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The parts of pmcstat and pmc that deal in logs live in a private library,
 * libpmctools, which is loaded on demand. It has its own copy of tools/common,
 * and so of that code's static variables.
 *
 * The reason is start-up time. Linking those parts in would load eight more
 * libraries, among them libdw and ncurses, even for a run that only counts. For
 * `pmcstat --version` that takes callgrind's count from 0.3 to 1.1 million
 * instructions, the page faults from 86 to 153, and the CPU time on an AMD EPYC
 * from 1.4 to 2.2 ms. docs/performance.md has the cost of a whole counting run,
 * and tests/unit/tools/help.sh checks that those libraries are not linked.
 */
#ifndef TOOL_PLUGIN_H
#define TOOL_PLUGIN_H

#define PLUGIN_EXPORT __attribute__((visibility("default")))

/* Returns an object that is marked PLUGIN_EXPORT, or else ends the tool. */
const void *plugin_object(const char *name);

#endif /* TOOL_PLUGIN_H */
