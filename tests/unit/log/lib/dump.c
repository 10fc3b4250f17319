// SPDX-License-Identifier: BSD-2-Clause
/* Prints every field of the events that pmclog_read gives, a line for each. */
#include "logs.h"

#include <stdio.h>

#define LINE(...) fprintf(out, __VA_ARGS__)

static void dump_event(FILE *out, const struct pmclog_ev *event)
{
	const __typeof__(event->pl_u) *u = &event->pl_u;

	switch (event->pl_type) {
	case PMCLOG_TYPE_CLOSELOG:
		LINE("close");
		break;
	case PMCLOG_TYPE_DROPNOTIFY:
		LINE("drop");
		break;
	case PMCLOG_TYPE_INITIALIZE:
		LINE("init %#x %ld %s", u->pl_i.pl_arch, u->pl_i.pl_ts.tv_sec,
		     u->pl_i.pl_cpuid);
		break;
	case PMCLOG_TYPE_PMCALLOCATE:
		LINE("allocate %#x %s %u %#x %lu", u->pl_a.pl_pmcid,
		     u->pl_a.pl_evname, u->pl_a.pl_event, u->pl_a.pl_flags,
		     u->pl_a.pl_rate);
		break;
	case PMCLOG_TYPE_PMCALLOCATEDYN:
		LINE("dynamic %#x %s %u %#x", u->pl_ad.pl_pmcid,
		     u->pl_ad.pl_evname, u->pl_ad.pl_event, u->pl_ad.pl_flags);
		break;
	case PMCLOG_TYPE_PMCATTACH:
		LINE("attach %#x %d %s", u->pl_t.pl_pmcid, u->pl_t.pl_pid,
		     u->pl_t.pl_pathname);
		break;
	case PMCLOG_TYPE_PMCDETACH:
		LINE("detach %#x %d", u->pl_d.pl_pmcid, u->pl_d.pl_pid);
		break;
	case PMCLOG_TYPE_PROCCSW:
		LINE("slice %#x %d %d %lu", u->pl_c.pl_pmcid, u->pl_c.pl_pid,
		     u->pl_c.pl_tid, u->pl_c.pl_value);
		break;
	case PMCLOG_TYPE_PROCEXEC:
		LINE("exec %#x %d %#lx %#lx %s", u->pl_x.pl_pmcid,
		     u->pl_x.pl_pid, u->pl_x.pl_baseaddr, u->pl_x.pl_dynaddr,
		     u->pl_x.pl_pathname);
		break;
	case PMCLOG_TYPE_PROCEXIT:
		LINE("total %#x %d %lu", u->pl_e.pl_pmcid, u->pl_e.pl_pid,
		     u->pl_e.pl_value);
		break;
	case PMCLOG_TYPE_PROCFORK:
		LINE("fork %d %d", u->pl_f.pl_oldpid, u->pl_f.pl_newpid);
		break;
	case PMCLOG_TYPE_SYSEXIT:
		LINE("exit %d", u->pl_se.pl_pid);
		break;
	case PMCLOG_TYPE_USERDATA:
		LINE("user %u", u->pl_u.pl_userdata);
		break;
	case PMCLOG_TYPE_MAP_IN:
		LINE("map %d %#lx %s", u->pl_mi.pl_pid, u->pl_mi.pl_start,
		     u->pl_mi.pl_pathname);
		break;
	case PMCLOG_TYPE_MAP_OUT:
		LINE("unmap %d %#lx %#lx", u->pl_mo.pl_pid, u->pl_mo.pl_start,
		     u->pl_mo.pl_end);
		break;
	case PMCLOG_TYPE_CALLCHAIN:
		LINE("chain %#x %u %u %#x", u->pl_cc.pl_pmcid, u->pl_cc.pl_pid,
		     u->pl_cc.pl_tid, u->pl_cc.pl_cpuflags);
		for (uint32_t i = 0; i < u->pl_cc.pl_npc; i++)
			LINE(" %#lx", u->pl_cc.pl_pc[i]);
		break;
	case PMCLOG_TYPE_THR_CREATE:
		LINE("thread %d %d %#x %s", u->pl_tc.pl_tid, u->pl_tc.pl_pid,
		     u->pl_tc.pl_flags, u->pl_tc.pl_tdname);
		break;
	case PMCLOG_TYPE_THR_EXIT:
		LINE("thread-exit %d", u->pl_te.pl_tid);
		break;
	case PMCLOG_TYPE_PROC_CREATE:
		LINE("process %d %#x %s", u->pl_pc.pl_pid, u->pl_pc.pl_flags,
		     u->pl_pc.pl_pcomm);
		break;
	}
	LINE("\n");
}

char *dump_log(struct bytes log)
{
	void *parser = open_log(log);
	struct pmclog_ev event;
	size_t size;
	char *text;
	FILE *out = open_memstream(&text, &size);

	while (!pmclog_read(parser, &event) || event.pl_type)
		dump_event(out, &event);
	if (event.pl_state != PMCLOG_EOF)
		LINE("error: %s\n", pmclog_error(parser));
	pmclog_close(parser);
	fclose(out);
	return text;
}
