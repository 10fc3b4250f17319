// SPDX-License-Identifier: BSD-2-Clause
/*
 * Decodes the records of FreeBSD's logs into struct pmclog_ev, and encodes them
 * from it. The layouts are those of a little-endian 64-bit machine.
 */
#include "freebsd/log.h"

#include <stdio.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
	       "fields are copied as they are");

#define CC_F_MULTIPART 0x2
#define PART_CALLCHAIN 1
#define KERNEL_NAME_AT 40 /* see find_dynamic_name */
#define NR_TYPES       (PMCLOG_TYPE_PROC_CREATE + 1)

struct field {
	uint8_t at; /* in the record; 0 ends a list */
	uint16_t bytes;
	uint16_t member; /* in struct pmclog_ev */
};

struct layout {
	uint8_t length; /* without a path or frames, which start there */
	struct field numbers[6];
	struct field text;
};

/* Rows of the tables leave out what a record lacks. */
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

#define F(at, member)                                             \
	{                                                         \
		at, sizeof(((struct pmclog_ev *)0)->pl_u.member), \
			offsetof(struct pmclog_ev, pl_u.member)   \
	}
#define TYPE(name) [PMCLOG_TYPE_##name]

/* If a record has a pmc_id_t, its layout lists that as the first number. */
/* clang-format off */
static const struct layout version_10[NR_TYPES] = {
	TYPE(CLOSELOG) = { 16 },
	TYPE(DROPNOTIFY) = { 16 },
	TYPE(INITIALIZE) = { 112, { F(16, pl_i.pl_version), F(20, pl_i.pl_arch),
		F(24, pl_i.pl_tsc_freq), F(32, pl_i.pl_ts.tv_sec),
		F(40, pl_i.pl_ts.tv_nsec) }, F(48, pl_i.pl_cpuid) },
	TYPE(PMCALLOCATE) = { 40, { F(16, pl_a.pl_pmcid), F(20, pl_a.pl_event),
		F(24, pl_a.pl_flags), F(32, pl_a.pl_rate) } },
	TYPE(PMCATTACH) = { 24, { F(16, pl_t.pl_pmcid), F(20, pl_t.pl_pid) },
		F(24, pl_t.pl_pathname) },
	TYPE(PMCDETACH) = { 24, { F(16, pl_d.pl_pmcid), F(20, pl_d.pl_pid) } },
	TYPE(PROCCSW) = { 40, { F(24, pl_c.pl_pmcid), F(16, pl_c.pl_value),
		F(28, pl_c.pl_pid), F(32, pl_c.pl_tid) } },
	TYPE(PROCEXEC) = { 40, { F(20, pl_x.pl_pmcid), F(16, pl_x.pl_pid),
		F(24, pl_x.pl_baseaddr), F(32, pl_x.pl_dynaddr) },
		F(40, pl_x.pl_pathname) },
	TYPE(PROCEXIT) = { 32, { F(16, pl_e.pl_pmcid), F(20, pl_e.pl_pid),
		F(24, pl_e.pl_value) } },
	TYPE(PROCFORK) = { 24, { F(16, pl_f.pl_oldpid), F(20, pl_f.pl_newpid) } },
	TYPE(SYSEXIT) = { 24, { F(16, pl_se.pl_pid) } },
	TYPE(USERDATA) = { 24, { F(16, pl_u.pl_userdata) } },
	TYPE(MAP_IN) = { 32, { F(16, pl_mi.pl_pid), F(24, pl_mi.pl_start) },
		F(32, pl_mi.pl_pathname) },
	TYPE(MAP_OUT) = { 40, { F(16, pl_mo.pl_pid), F(24, pl_mo.pl_start),
		F(32, pl_mo.pl_end) } },
	TYPE(CALLCHAIN) = { 32, { F(24, pl_cc.pl_pmcid), F(16, pl_cc.pl_pid),
		F(20, pl_cc.pl_tid), F(28, pl_cc.pl_cpuflags) } },
	TYPE(PMCALLOCATEDYN) = { 96, { F(16, pl_ad.pl_pmcid),
		F(20, pl_ad.pl_event), F(24, pl_ad.pl_flags) },
		F(32, pl_ad.pl_evname) },
	TYPE(THR_CREATE) = { 52, { F(16, pl_tc.pl_tid), F(20, pl_tc.pl_pid),
		F(24, pl_tc.pl_flags) }, F(32, pl_tc.pl_tdname) },
	TYPE(THR_EXIT) = { 24, { F(16, pl_te.pl_tid) } },
	TYPE(PROC_CREATE) = { 44, { F(16, pl_pc.pl_pid), F(20, pl_pc.pl_flags) },
		F(24, pl_pc.pl_pcomm) },
};

static const struct layout version_9_exec = { 32, { F(20, pl_x.pl_pmcid),
	F(16, pl_x.pl_pid), F(24, pl_x.pl_entryaddr) }, F(32, pl_x.pl_pathname) };

/* Version 3 has a header of 12 bytes, no padding and no thread ids. */
static const struct layout version_3[NR_TYPES] = {
	TYPE(CLOSELOG) = { 12 },
	TYPE(DROPNOTIFY) = { 12 },
	TYPE(INITIALIZE) = { 20, { F(12, pl_i.pl_version), F(16, pl_i.pl_arch) } },
	TYPE(PMCALLOCATE) = { 24, { F(12, pl_a.pl_pmcid), F(16, pl_a.pl_event),
		F(20, pl_a.pl_flags) } },
	TYPE(PMCATTACH) = { 20, { F(12, pl_t.pl_pmcid), F(16, pl_t.pl_pid) },
		F(20, pl_t.pl_pathname) },
	TYPE(PMCDETACH) = { 20, { F(12, pl_d.pl_pmcid), F(16, pl_d.pl_pid) } },
	TYPE(PROCCSW) = { 28, { F(12, pl_c.pl_pmcid), F(16, pl_c.pl_value),
		F(24, pl_c.pl_pid), F(24, pl_c.pl_tid) } },
	TYPE(PROCEXEC) = { 28, { F(24, pl_x.pl_pmcid), F(12, pl_x.pl_pid),
		F(16, pl_x.pl_entryaddr) }, F(28, pl_x.pl_pathname) },
	TYPE(PROCEXIT) = { 28, { F(12, pl_e.pl_pmcid), F(16, pl_e.pl_value),
		F(24, pl_e.pl_pid) } },
	TYPE(PROCFORK) = { 20, { F(12, pl_f.pl_oldpid), F(16, pl_f.pl_newpid) } },
	TYPE(SYSEXIT) = { 16, { F(12, pl_se.pl_pid) } },
	TYPE(USERDATA) = { 16, { F(12, pl_u.pl_userdata) } },
	TYPE(MAP_IN) = { 24, { F(12, pl_mi.pl_pid), F(16, pl_mi.pl_start) },
		F(24, pl_mi.pl_pathname) },
	TYPE(MAP_OUT) = { 32, { F(12, pl_mo.pl_pid), F(16, pl_mo.pl_start),
		F(24, pl_mo.pl_end) } },
	TYPE(CALLCHAIN) = { 24, { F(16, pl_cc.pl_pmcid), F(12, pl_cc.pl_pid),
		F(12, pl_cc.pl_tid), F(20, pl_cc.pl_cpuflags) } },
	TYPE(PMCALLOCATEDYN) = { 88, { F(12, pl_ad.pl_pmcid),
		F(16, pl_ad.pl_event), F(20, pl_ad.pl_flags) },
		F(24, pl_ad.pl_evname) },
};
/* clang-format on */

static bool has_id(enum pmclog_type type)
{
	return (type >= PMCLOG_TYPE_PMCALLOCATE &&
		type <= PMCLOG_TYPE_PROCEXIT) ||
	       type == PMCLOG_TYPE_CALLCHAIN ||
	       type == PMCLOG_TYPE_PMCALLOCATEDYN;
}

static bool has_path(const struct layout *layout)
{
	return layout->text.at == layout->length;
}

static const struct layout *find_layout(unsigned int major, unsigned int *type)
{
	const struct layout *layouts = major == 3 ? version_3 : version_10;

	/*
	 * Version 3 numbers CLOSELOG, DROPNOTIFY and INITIALIZE from 0. Its
	 * type 3 is obsolete, and becomes 4, which has no layout.
	 */
	if (major == 3 && *type <= 3)
		++*type;
	if (major == 9 && *type == PMCLOG_TYPE_PROCEXEC)
		return &version_9_exec;
	return *type < NR_TYPES && layouts[*type].length ? &layouts[*type] :
							   NULL;
}

/* Converts an id to version 10's packing, which is also libpmc's. */
static pmc_id_t repack_id(const struct pmclog_dialect *dialect, uint32_t id)
{
	uint32_t cpu = id >> 20, mode = id >> 12 & 0xf, code = id >> 8 & 0xf;

	if (dialect->major == 10 || id == PMC_ID_INVALID)
		return id;
	if (dialect->major == 3) {
		cpu = id >> 24 == 0xff ? 0xfff : id >> 24;
		mode = id >> 16 & 0xf;
		code = id >> 8 & 0xff;
		if (code == 3)
			code = __pmc_code_of(PMC_CLASS_P5);
	} else if (dialect->cputype >= PMC_CPU_ARMV7_CORTEX_A5 && code <= 1) {
		code |= 0x10; /* Arm's classes did not fit in four bits */
	}
	return cpu << 20 | mode << 16 | code << 8 | (id & 0xff);
}

/*
 * Keeps only the call chain of a sample with several parts, such as IBS data.
 */
static void keep_chain_part(struct pmclog_ev_callchain *chain)
{
	uint64_t parts = chain->pl_pc[0];
	size_t at = 1, nr_frames = 0;

	for (; parts & 0xff && !nr_frames; parts >>= 16) {
		if ((parts & 0xff) == PART_CALLCHAIN)
			nr_frames = parts >> 8 & 0xff;
		else
			at += parts >> 8 & 0xff;
	}
	chain->pl_cpuflags &= ~CC_F_MULTIPART;
	if (nr_frames && at + nr_frames <= chain->pl_npc) {
		memmove(chain->pl_pc, chain->pl_pc + at, 8 * nr_frames);
		chain->pl_npc = nr_frames;
	} else {
		chain->pl_pc[0] = 0; /* the sample counts, at no address */
		chain->pl_npc = 1;
	}
}

static const char *decode_frames(const char *frames, size_t bytes,
				 struct pmclog_ev_callchain *chain)
{
	if (!bytes || bytes % 8 || bytes > sizeof(chain->pl_pc))
		return "does not hold 1 to 512 frames of 64 bits";
	chain->pl_cpuflags2 = 0;
	chain->pl_npc = bytes / 8;
	memcpy(chain->pl_pc, frames, bytes);
	if (chain->pl_cpuflags & CC_F_MULTIPART)
		keep_chain_part(chain);
	return NULL;
}

/*
 * Returns the offset of the name in a PMCALLOCATEDYN. FreeBSD declares it at
 * 32, where libpmc writes it, but FreeBSD's kernel writes a rate there and the
 * name at 40. The low bytes of a rate can look like letters, so the kernel's
 * layout is assumed if at most four bytes of text at 32 are followed by text at
 * 40.
 */
static size_t find_dynamic_name(const char *record, size_t declared)
{
	bool has_later_name = record[KERNEL_NAME_AT] > ' ';

	return !record[KERNEL_NAME_AT - 1] && has_later_name &&
			       strnlen(record + declared, 8) <= 4 ?
		       KERNEL_NAME_AT :
		       declared;
}

static const char *decode_text(const struct pmclog_dialect *dialect,
			       const struct layout *layout, const char *record,
			       size_t length, struct pmclog_ev *event)
{
	size_t at = layout->text.at;

	if (!has_path(layout))
		length = layout->length;
	else if (length - at > PMCLOG_FREEBSD_PATH_MAX)
		return "has a path of more than 1024 bytes";
	if (event->pl_type == PMCLOG_TYPE_PMCALLOCATEDYN && dialect->major != 3)
		at = find_dynamic_name(record, at);
	pmclog_copy_text((char *)event + layout->text.member,
			 layout->text.bytes, record + at, length - at);
	return NULL;
}

static void decode_time(unsigned int major, const char *record,
			struct pmclog_ev *event)
{
	uint32_t words[2];

	if (major != 3) {
		memcpy(&event->pl_tsc, record + 8, sizeof(event->pl_tsc));
		event->pl_ts = (struct timespec){ .tv_sec = event->pl_tsc };
		return;
	}
	memcpy(words, record + 4, sizeof(words));
	event->pl_ts = (struct timespec){ words[0], words[1] };
	event->pl_tsc = words[0] * PMCLOG_NS_PER_SECOND + words[1];
}

static void set_dialect(struct pmclog_dialect *dialect, struct pmclog_ev *event)
{
	struct pmclog_ev_initialize *initialize = &event->pl_u.pl_i;

	if (dialect->major == 3) {
		initialize->pl_tsc_freq = PMCLOG_NS_PER_SECOND;
		initialize->pl_ts = event->pl_ts;
	}
	dialect->cputype = initialize->pl_arch;
	dialect->clock_hz = initialize->pl_tsc_freq;
}

const char *pmclog_freebsd_decode(struct pmclog_dialect *dialect,
				  const char *record, size_t length,
				  struct pmclog_ev *event)
{
	unsigned int type = (unsigned char)record[2];
	const struct layout *layout = find_layout(dialect->major, &type);

	if (!layout)
		return "has an unknown type";
	if (length < layout->length)
		return "is too short for its type";
	if (length > PMCLOG_FREEBSD_BYTES_MAX)
		return "is longer than FreeBSD's limit";

	event->pl_type = type;
	decode_time(dialect->major, record, event);
	/*
	 * This much of the union covers every member that a version may lack.
	 */
	memset(&event->pl_u, 0, sizeof(event->pl_u.pl_i));
	for (const struct field *f = layout->numbers; f->at; f++)
		memcpy((char *)event + f->member, record + f->at, f->bytes);
	if (has_id(type)) {
		pmc_id_t *id =
			(void *)((char *)event + layout->numbers->member);

		*id = repack_id(dialect, *id);
	}
	if (type == PMCLOG_TYPE_INITIALIZE)
		set_dialect(dialect, event);
	if (type == PMCLOG_TYPE_CALLCHAIN)
		return decode_frames(record + layout->length,
				     length - layout->length,
				     &event->pl_u.pl_cc);
	if (layout->text.at)
		return decode_text(dialect, layout, record, length, event);
	return NULL;
}

int pmclog_freebsd_encode(const struct pmclog_ev *event, struct pmc_buffer *out)
{
	const struct layout *layout = &version_10[event->pl_type];
	const char *tail = (const char *)event + layout->text.member;
	size_t tail_at = layout->text.at, length = layout->length;
	size_t tail_bytes = tail_at ? strlen(tail) + 1 : 0;
	uint32_t header;
	char *record;

	if (event->pl_type == PMCLOG_TYPE_CALLCHAIN) {
		tail = (const char *)event->pl_u.pl_cc.pl_pc;
		tail_bytes = 8 * (size_t)event->pl_u.pl_cc.pl_npc;
		tail_at = length;
	} else if (tail_bytes > PMCLOG_FREEBSD_PATH_MAX) {
		/*
		 * FreeBSD writes this too. A cut path could name another file.
		 */
		tail = "unknown";
		tail_bytes = sizeof("unknown");
	}
	if (tail_at == length)
		length += (tail_bytes + 3) & ~(size_t)3;

	record = pmc_buffer_reserve(out, length);
	if (!record)
		return -1;
	header = HWPMC_RECORD_HEADER(event->pl_type, length);
	memset(record, 0, length);
	memcpy(record, &header, sizeof(header));
	memcpy(record + 8, &event->pl_tsc, sizeof(event->pl_tsc));
	for (const struct field *f = layout->numbers; f->at; f++)
		memcpy(record + f->at, (const char *)event + f->member,
		       f->bytes);
	memcpy(record + tail_at, tail, tail_bytes);
	out->end += length;
	return 0;
}

int pmclog_freebsd_name_event(struct pmclog_registry *registry,
			      struct pmclog_ev_pmcallocate *allocate)
{
	enum pmc_class class_id = PMC_ID_TO_CLASS(allocate->pl_pmcid);
	char name[PMC_NAME_MAX] = "TSC";

	/* The number refers to a table in the FreeBSD build that wrote it. */
	if (class_id != PMC_CLASS_TSC)
		snprintf(name, sizeof(name), "%s#%u",
			 pmc_name_of_class(class_id), allocate->pl_event);
	allocate->pl_evname = pmclog_registry_keep(registry, name);
	return allocate->pl_evname ? 0 : -1;
}
