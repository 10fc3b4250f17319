#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# usage: probe.sh COMPILER FLAGS...
#
# Print compat/probed.h, which has a #define for each kernel interface that compiles.
# A version number would not tell which exist, because distributions backport.

set -eu

# Each line has a macro, a header, and a statement that needs the interface.
probes() {
	cat <<'END'
BASELINE linux/sched.h (void)current
ARM_CNTR_MASK linux/perf/arm_pmu.h (void)sizeof(((struct arm_pmu *)0)->cntr_mask)
ARM_STACK_CONSUMER asm/stacktrace.h walk_stackframe(NULL, (bool (*)(void *, unsigned long))1, NULL)
FAULT_FLAG_VMA_LOCK linux/mm.h (void)FAULT_FLAG_VMA_LOCK
FILE_USER_PATH linux/fs.h (void)file_user_path(NULL)
HRTIMER_SETUP linux/hrtimer.h hrtimer_setup(NULL, NULL, 0, 0)
INODE_GET_MTIME linux/fs.h (void)inode_get_mtime(NULL)
LEAVE_MM_VOID linux/mmu_context.h leave_mm()
ONE_PERF_CONTEXT linux/perf_event.h (void)sizeof(struct perf_event_pmu_context)
REGISTER_SYSCORE linux/syscore_ops.h register_syscore(NULL)
VM_FLAGS_SET linux/mm.h vm_flags_set(NULL, 0)
WRMSRQ asm/msr.h wrmsrq(0, 0)
CPUID_API asm/cpuid/api.h (void)cpuid_ebx(0)
EXEC_STATE linux/sched/exec_state.h (void)sizeof(struct task_exec_state)
EXIT_GROUP_DEAD trace/events/sched.h trace_sched_process_exit(NULL, true)
NEWTASK_U64 trace/events/task.h check_trace_callback_type_task_newtask((void (*)(void *, struct task_struct *, u64))1)
END
}

result=$(probes | while read -r macro header statement; do
	! printf '%s\n' '#include <linux/module.h>' "#include <$header>" \
		"void probe(void); void probe(void) { $statement; }" |
		"$@" -DKBUILD_MODNAME='"probe"' -DKBUILD_BASENAME='"probe"' \
			-Wno-nonnull -Werror=implicit-function-declaration \
			-Werror=incompatible-pointer-types \
			-fsyntax-only -x c - 2>/dev/null ||
		echo "#define PMC_HAVE_$macro 1"
done)

case $result in
*BASELINE*) echo "$result" ;;
*)
	echo "hwpmc: cannot compile against these kernel headers" >&2
	exit 1
	;;
esac
