// SPDX-License-Identifier: BSD-2-Clause
/*
 * Prints a log in the text format of FreeBSD's pmcstat -R. Records that have no
 * equivalent on FreeBSD are left out.
 */
#include <inttypes.h>
#include <stdarg.h>

#include "common/text.h"
#include "dump.h"

/* From this major version of the log on, an exec has two addresses. */
#define FIRST_MAJOR_WITH_TWO_ADDRESSES 0x0a

struct dump {
	const struct options *options;
	FILE *out;
	uint32_t version;
	uint64_t zero_ticks, clock_hz;
	struct pmclog_ev_dropnotify lost;
};

/* Prints one record's line. If name is not NULL, it comes last, in quotes. */
PRINTF(4)
static void print_line(FILE *out, const char *tag, const char *name,
		       const char *format, ...)
{
	va_list arguments;

	fprintf(out, "%-9s ", tag);
	va_start(arguments, format);
	vfprintf(out, format, arguments);
	va_end(arguments);
	if (name) {
		putc(' ', out);
		text_put_quoted(out, name);
	}
	putc('\n', out);
}

static void print_allocate(FILE *out, const char *tag, pmc_id_t id,
			   const char *name, uint32_t flags)
{
	fprintf(out, "%-9s 0x%x ", tag, id);
	text_put_quoted(out, name);
	fprintf(out, " 0x%x\n", flags);
}

static bool is_in_time_range(const struct dump *dump, uint64_t ticks)
{
	const struct options *options = dump->options;
	double time_ns = (double)(int64_t)(ticks - dump->zero_ticks) *
			 ((double)NSEC_PER_SEC / (double)dump->clock_hz);

	return (!options->from_ns || time_ns >= (double)options->from_ns) &&
	       (!options->to_ns || time_ns < (double)options->to_ns);
}

static void print_callchain(const struct dump *dump,
			    const struct pmclog_ev *event)
{
	const struct pmclog_ev_callchain *chain = &event->pl_u.pl_cc;
	const struct options *options = dump->options;
	uint32_t cpu = PMC_CALLCHAIN_CPUFLAGS_TO_CPU(chain->pl_cpuflags);
	bool user = PMC_CALLCHAIN_CPUFLAGS_TO_USERMODE(chain->pl_cpuflags);

	if ((options->log_in && !cpu_list_has(&options->sticky.cpus, cpu)) ||
	    (options->thread && (pid_t)chain->pl_tid != options->thread) ||
	    !is_in_time_range(dump, event->pl_tsc))
		return;
	print_line(dump->out, "callchain", NULL, "%d 0x%x %u %u %c",
		   (int)chain->pl_pid, chain->pl_pmcid, cpu, chain->pl_npc,
		   user ? 'u' : 's');
	for (uint32_t i = 0; i < chain->pl_npc; i++)
		fprintf(dump->out, "...       0x%" PRIx64 "\n",
			chain->pl_pc[i]);
}

static void print_initialize(struct dump *dump, const struct pmclog_ev *event)
{
	const struct pmclog_ev_initialize *start = &event->pl_u.pl_i;

	dump->version = start->pl_version;
	dump->zero_ticks = event->pl_tsc;
	dump->clock_hz = start->pl_tsc_freq ?: NSEC_PER_SEC;
	print_line(dump->out, "initlog",
		   pmc_name_of_cputype(start->pl_arch) ?: "?", "0x%x",
		   start->pl_version);
}

static void print_exec(const struct dump *dump,
		       const struct pmclog_ev_procexec *exec)
{
	if (dump->version >> 24 < FIRST_MAJOR_WITH_TWO_ADDRESSES)
		print_line(dump->out, "exec", exec->pl_pathname,
			   "0x%x %d 0x%" PRIx64, exec->pl_pmcid, exec->pl_pid,
			   exec->pl_entryaddr);
	else
		print_line(dump->out, "exec", exec->pl_pathname,
			   "0x%x %d 0x%" PRIx64 " 0x%" PRIx64, exec->pl_pmcid,
			   exec->pl_pid, exec->pl_baseaddr, exec->pl_dynaddr);
}

static void print_process_event(const struct dump *dump,
				const struct pmclog_ev *event)
{
	const typeof(event->pl_u) *u = &event->pl_u;
	FILE *out = dump->out;

	switch (event->pl_type) {
	case PMCLOG_TYPE_PROCEXEC:
		print_exec(dump, &u->pl_x);
		break;
	case PMCLOG_TYPE_MAP_IN:
		print_line(out, "map-in", u->pl_mi.pl_pathname, "%d 0x%" PRIx64,
			   u->pl_mi.pl_pid, u->pl_mi.pl_start);
		break;
	case PMCLOG_TYPE_MAP_OUT:
		print_line(out, "map-out", NULL, "%d 0x%" PRIx64 " 0x%" PRIx64,
			   u->pl_mo.pl_pid, u->pl_mo.pl_start, u->pl_mo.pl_end);
		break;
	case PMCLOG_TYPE_PROCFORK:
		print_line(out, "fork", NULL, "%d %d", u->pl_f.pl_oldpid,
			   u->pl_f.pl_newpid);
		break;
	case PMCLOG_TYPE_SYSEXIT:
		print_line(out, "exit", NULL, "%d", u->pl_se.pl_pid);
		break;
	case PMCLOG_TYPE_PROC_CREATE:
		print_line(out, "create", u->pl_pc.pl_pcomm, "%d %x",
			   u->pl_pc.pl_pid, u->pl_pc.pl_flags);
		break;
	case PMCLOG_TYPE_THR_CREATE:
		print_line(out, "thr-create", u->pl_tc.pl_tdname, "%d %d %x",
			   u->pl_tc.pl_tid, u->pl_tc.pl_pid, u->pl_tc.pl_flags);
		break;
	case PMCLOG_TYPE_THR_EXIT:
		print_line(out, "thr-exit", NULL, "%d", u->pl_te.pl_tid);
		break;
	default:
		break;
	}
}

static void print_event(struct dump *dump, const struct pmclog_ev *event)
{
	const typeof(event->pl_u) *u = &event->pl_u;
	FILE *out = dump->out;

	switch (event->pl_type) {
	case PMCLOG_TYPE_CALLCHAIN:
		print_callchain(dump, event);
		break;
	case PMCLOG_TYPE_INITIALIZE:
		print_initialize(dump, event);
		break;
	case PMCLOG_TYPE_PMCALLOCATE:
		print_allocate(out, "allocate", u->pl_a.pl_pmcid,
			       u->pl_a.pl_evname, u->pl_a.pl_flags);
		break;
	case PMCLOG_TYPE_PMCALLOCATEDYN:
		print_allocate(out, "allocatedyn", u->pl_ad.pl_pmcid,
			       u->pl_ad.pl_evname, u->pl_ad.pl_flags);
		break;
	case PMCLOG_TYPE_PMCATTACH:
		print_line(out, "attach", u->pl_t.pl_pathname, "0x%x %d",
			   u->pl_t.pl_pmcid, u->pl_t.pl_pid);
		break;
	case PMCLOG_TYPE_PMCDETACH:
		print_line(out, "detach", NULL, "0x%x %d", u->pl_d.pl_pmcid,
			   u->pl_d.pl_pid);
		break;
	case PMCLOG_TYPE_PROCCSW:
		print_line(out, "cswval", NULL, "0x%x %d %" PRIu64,
			   u->pl_c.pl_pmcid, u->pl_c.pl_pid, u->pl_c.pl_value);
		break;
	case PMCLOG_TYPE_PROCEXIT:
		print_line(out, "exitval", NULL, "0x%x %d %" PRIu64,
			   u->pl_e.pl_pmcid, u->pl_e.pl_pid, u->pl_e.pl_value);
		break;
	case PMCLOG_TYPE_USERDATA:
		print_line(out, "userdata", NULL, "0x%x", u->pl_u.pl_userdata);
		break;
	case PMCLOG_TYPE_DROPNOTIFY:
		dump->lost.pl_samples += u->pl_dn.pl_samples;
		dump->lost.pl_others += u->pl_dn.pl_others;
		fprintf(out, "%-9s \n", "drop");
		break;
	default:
		print_process_event(dump, event);
	}
}

static bool flush_and_wait(void *out, int fd)
{
	if (fd >= 0)
		fflush(out);
	logfile_wait(fd);
	return true;
}

struct pmclog_ev_dropnotify dump_log(const struct options *options,
				     struct logfile *log, FILE *out)
{
	struct dump dump = {
		.options = options,
		.out = out,
		.version = PMC_VERSION,
		.clock_hz = NSEC_PER_SEC,
	};
	struct pmclog_ev event;

	if (log->is_stream) {
		log->wait_fn = flush_and_wait;
		log->context = out;
	}
	while (!ferror(out) && logfile_read(log, &event)) {
		flockfile(out);
		print_event(&dump, &event);
		funlockfile(out);
	}
	fflush(out);
	return dump.lost;
}
