// SPDX-License-Identifier: BSD-2-Clause
/* Prints FreeBSD's log events as JSON, from a table of each type's fields. */
#include <inttypes.h>
#include <string.h>

#include "base/json.h"
#include "json.h"

#define FIELDS_MAX 6

enum style {
	DECIMAL,
	HEX,
	TEXT,
	TEXT_POINTER
};

struct field {
	const char *name;
	enum style style;
	size_t offset, bytes;
};

#define FIELD(style, name, member)                                    \
	{                                                             \
		name, style, offsetof(struct pmclog_ev, pl_u.member), \
			sizeof(((struct pmclog_ev *)0)->pl_u.member)  \
	}
#define D(part, name) FIELD(DECIMAL, #name, pl_##part.pl_##name)
#define X(part, name) FIELD(HEX, #name, pl_##part.pl_##name)
#define T(part, name) FIELD(TEXT, #name, pl_##part.pl_##name)

/* clang-format off */
static const struct {
	const char *name;
	struct field fields[FIELDS_MAX];
} types[] = {
	[PMCLOG_TYPE_DROPNOTIFY] = { "dropnotify",
		{ D(dn, samples), D(dn, others) } },
	[PMCLOG_TYPE_INITIALIZE] = { "initialize",
		{ X(i, version), X(i, arch), T(i, cpuid), D(i, tsc_freq),
		  FIELD(DECIMAL, "sec", pl_i.pl_ts.tv_sec),
		  FIELD(DECIMAL, "nsec", pl_i.pl_ts.tv_nsec) } },
	[PMCLOG_TYPE_PMCALLOCATE] = { "pmcallocate",
		{ X(a, pmcid), X(a, event), X(a, flags), D(a, rate),
		  FIELD(TEXT_POINTER, "evname", pl_a.pl_evname) } },
	[PMCLOG_TYPE_PMCALLOCATEDYN] = { "pmcallocatedyn",
		{ X(ad, pmcid), X(ad, event), X(ad, flags), T(ad, evname) } },
	[PMCLOG_TYPE_PMCATTACH] = { "pmcattach",
		{ X(t, pmcid), D(t, pid), T(t, pathname) } },
	[PMCLOG_TYPE_PMCDETACH] = { "pmcdetach", { X(d, pmcid), D(d, pid) } },
	[PMCLOG_TYPE_PROCCSW] = { "proccsw",
		{ X(c, pmcid), D(c, pid), D(c, tid), X(c, value) } },
	[PMCLOG_TYPE_PROCEXEC] = { "procexec",
		{ X(x, pmcid), D(x, pid), FIELD(HEX, "base", pl_x.pl_baseaddr),
		  FIELD(HEX, "dyn", pl_x.pl_dynaddr), T(x, pathname) } },
	[PMCLOG_TYPE_PROCEXIT] = { "procexit",
		{ X(e, pmcid), D(e, pid), X(e, value) } },
	[PMCLOG_TYPE_PROCFORK] = { "procfork", { D(f, oldpid), D(f, newpid) } },
	[PMCLOG_TYPE_SYSEXIT] = { "sysexit", { D(se, pid) } },
	[PMCLOG_TYPE_USERDATA] = { "userdata", { X(u, userdata) } },
	[PMCLOG_TYPE_MAP_IN] = { "map_in",
		{ D(mi, pid), X(mi, start), T(mi, pathname) } },
	[PMCLOG_TYPE_MAP_OUT] = { "map_out",
		{ D(mo, pid), X(mo, start), X(mo, end) } },
	[PMCLOG_TYPE_CALLCHAIN] = { "callchain",
		{ X(cc, pmcid), D(cc, pid), D(cc, tid), X(cc, cpuflags),
		  X(cc, cpuflags2) } },
	[PMCLOG_TYPE_THR_CREATE] = { "thr_create",
		{ D(tc, tid), D(tc, pid), X(tc, flags), T(tc, tdname) } },
	[PMCLOG_TYPE_THR_EXIT] = { "thr_exit", { D(te, tid) } },
	[PMCLOG_TYPE_PROC_CREATE] = { "proc_create",
		{ D(pc, pid), X(pc, flags), T(pc, pcomm) } },
};
/* clang-format on */

static void print_field(struct stat_json *json, const struct field *field,
			const void *at)
{
	bool wide = field->bytes == sizeof(uint64_t);

	if (field->style == TEXT)
		stat_json_string(json, field->name, at);
	else if (field->style == TEXT_POINTER)
		stat_json_string(json, field->name, *(const char *const *)at);
	else if (field->style == HEX)
		stat_json_format(json, field->name, "\"0x%0*" PRIx64 "\"",
				 2 * (int)field->bytes,
				 wide ? *(const uint64_t *)at :
					*(const uint32_t *)at);
	else
		stat_json_format(json, field->name, "\"%" PRId64 "\"",
				 wide ? *(const int64_t *)at :
					*(const int32_t *)at);
}

static void print_frames(struct stat_json *json,
			 const struct pmclog_ev_callchain *chain)
{
	stat_json_begin_array(json, "pc");
	for (uint32_t i = 0; i < chain->pl_npc; i++)
		stat_json_format(json, NULL, "\"0x%016" PRIx64 "\"",
				 chain->pl_pc[i]);
	stat_json_end_array(json);
}

void json_print_event(FILE *out, const struct pmclog_ev *event)
{
	struct stat_json json = { .out = out, .is_spaced = true };
	const struct field *fields;

	if (event->pl_type >= ARRAY_SIZE(types) || !types[event->pl_type].name)
		return;
	fields = types[event->pl_type].fields;
	stat_json_begin_object(&json, NULL);
	stat_json_string(&json, "type", types[event->pl_type].name);
	stat_json_format(&json, "tsc", "\"%" PRIu64 "\"", event->pl_tsc);
	for (size_t i = 0; i < FIELDS_MAX && fields[i].name; i++)
		print_field(&json, &fields[i],
			    (const char *)event + fields[i].offset);
	if (event->pl_type == PMCLOG_TYPE_CALLCHAIN)
		print_frames(&json, &event->pl_u.pl_cc);
	stat_json_end_object(&json);
	putc('\n', out);
}
