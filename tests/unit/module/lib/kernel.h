/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Just enough of the kernel for the module's periods, ring writer and rows to run on
 * the host. There is one thread, which is CPU 0, so locks do nothing. A test sets the
 * clock, and can have an NMI arrive at each access to shared memory.
 */
#ifndef TESTS_MODULE_KERNEL_H
#define TESTS_MODULE_KERNEL_H

#include <assert.h>
#include <errno.h>
#include <limits.h>
#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/types.h>

#include <linux/types.h>

#define KERNEL_CPUS 4

extern __u64 kernel_now_ns;
extern unsigned int kernel_wakeups;
/* If set, this is called wherever an NMI could change what the code sees. */
extern void (*kernel_nmi)(void);

/* Returns a number below limit, from a sequence that is the same in each run. */
__u64 kernel_random(__u64 limit);
void *kernel_per_cpu(void *variable, unsigned int cpu);

/* Types */
typedef __u8 u8;
typedef __u16 u16;
typedef __u32 u32;
typedef __u64 u64;
typedef __s64 s64;
typedef int atomic_t, raw_spinlock_t, wait_queue_head_t, cpumask_var_t;
typedef long atomic_long_t, local_t;
typedef s64 local64_t;
typedef void (*work_func_t)(void *);

#define KERNEL_OPAQUE(name) \
	struct name {       \
		int unused; \
	}
KERNEL_OPAQUE(delayed_work);
KERNEL_OPAQUE(irq_work);
KERNEL_OPAQUE(kref);
KERNEL_OPAQUE(list_head);
KERNEL_OPAQUE(mutex);
KERNEL_OPAQUE(rcu_head);
KERNEL_OPAQUE(rcu_work);
KERNEL_OPAQUE(xarray);
struct mm_struct;
struct vm_area_struct;

struct cpumask {
	unsigned long bits;
};

struct cred {
	uid_t euid;
};

struct pid_namespace {
	unsigned int level;
};

struct task_struct {
	pid_t pid, tgid;
	u64 self_exec_id;
};

/* The compiler */
#define ____cacheline_aligned
#define __percpu
#define __rcu
#define __read_mostly
#define likely(x)	     (x)
#define unlikely(x)	     (x)
#define data_race(x)	     (x)
#define BUILD_BUG_ON_ZERO(x) 0
#define WARN_ON_ONCE(x)	     (assert(!(x)), false)
#define container_of(pointer, type, member) \
	((type *)((char *)(pointer)-offsetof(type, member)))

/* Arithmetic */
#define BIT(n)			(1UL << (n))
#define BIT_ULL(n)		(1ULL << (n))
#define GENMASK(high, low)	(((2UL << (high)) - 1) & ~(BIT(low) - 1))
#define U32_MAX			UINT32_MAX
#define NSEC_PER_MSEC		1000000L
#define NSEC_PER_SEC		1000000000L
#define GOLDEN_RATIO_32		0x61c88647U
#define min(a, b)		((a) < (b) ? (a) : (b))
#define max(a, b)		((a) > (b) ? (a) : (b))
#define min_t(type, a, b)	min((type)(a), (type)(b))
#define max_t(type, a, b)	max((type)(a), (type)(b))
#define clamp_t(type, x, a, b)	min_t(type, max_t(type, x, a), b)
#define round_up(x, step)	(((x) + (step)-1) / (step) * (step))
#define hweight32(x)		__builtin_popcount(x)
#define __ffs(x)		((unsigned int)__builtin_ctzl(x))
#define __hash_32(x)		((u32)(x)*GOLDEN_RATIO_32)
#define hash_64(x, bits)	((u32)((x)*0x61c8864680b583ebULL >> (64 - (bits))))
#define int_sqrt64(x)		((u32)sqrtl(x))
#define div_u64(a, b)		((u64)(a) / (u32)(b))
#define div64_u64(a, b)		((u64)(a) / (u64)(b))
#define div_u64_rem(a, b, rest) (*(rest) = (a) % (b), (a) / (b))
#define mul_u64_u32_shr(a, b, shift) \
	((u64)((unsigned __int128)(a) * (u32)(b) >> (shift)))
#define mul_u64_u64_div_u64(a, b, c) ((u64)((unsigned __int128)(a) * (b) / (c)))

/* Shared memory */
#define barrier()		    (kernel_nmi ? kernel_nmi() : (void)0)
#define smp_mb()		    barrier()
#define READ_ONCE(x)		    (barrier(), (x))
#define WRITE_ONCE(x, value)	    kernel_store(&(x), value)
#define smp_load_acquire(p)	    READ_ONCE(*(p))
#define smp_store_release(p, value) kernel_store(p, value)
#define local_read(p)		    READ_ONCE(*(p))
#define local_inc(p)		    (barrier(), ++*(p))
#define local_cmpxchg(p, old, new) \
	(barrier(), __sync_val_compare_and_swap(p, old, new))
#define atomic_read(p)		(*(p))
#define atomic_or(bits, p)	(*(p) |= (bits))
#define atomic_add_return(n, p) __sync_add_and_fetch(p, n)

/* An NMI can come after the value has been worked out, and before it is stored. */
#define kernel_store(p, value)                     \
	do {                                       \
		__typeof__(*(p)) stored = (value); \
		barrier();                         \
		*(p) = stored;                     \
	} while (0)

/* Locks */
#define DEFINE_MUTEX(name)		    struct mutex name
#define mutex_lock(lock)		    ((void)(lock))
#define mutex_unlock(lock)		    ((void)(lock))
#define lockdep_assert_held(lock)	    ((void)0)
#define might_sleep()			    ((void)0)
#define rcu_dereference_check(p, condition) (p)

/* CPUs */
#define DEFINE_PER_CPU(type, name)  type name __attribute__((section("percpu")))
#define DECLARE_PER_CPU(type, name) extern type name
#define per_cpu(name, cpu)	    (*(__typeof__(name) *)kernel_per_cpu(&(name), cpu))
#define per_cpu_ptr(p, cpu)	    ((p) + (cpu))
#define this_cpu_ptr(p)		    (p)
#define raw_cpu_ptr(p)		    (p)
#define this_cpu_inc(x)		    ((x)++)
#define __this_cpu_inc(x)	    ((x)++)
#define __this_cpu_dec(x)	    ((x)--)
#define __this_cpu_read(x)	    (x)
#define __this_cpu_write(x, value)  ((x) = (value))
#define alloc_percpu_gfp(type, gfp) calloc(KERNEL_CPUS, sizeof(type))
#define free_percpu(p)		    free(p)
#define smp_processor_id()	    0
#define raw_smp_processor_id()	    0
#define num_possible_cpus()	    KERNEL_CPUS
#define for_each_possible_cpu(cpu)  for ((cpu) = 0; (cpu) < KERNEL_CPUS; (cpu)++)
#define cpumask_test_cpu(cpu, mask) ((mask)->bits & BIT(cpu))
#define ktime_get_mono_fast_ns()    kernel_now_ns
#define irq_work_queue(work)	    (kernel_wakeups++)

/* Tasks */
#define current_euid()		  0
#define uid_eq(a, b)		  ((a) == (b))
#define task_tgid(task)		  NULL
#define pid_nr_ns(pid, ns)	  0
#define task_pid_nr_ns(task, ns)  0
#define task_tgid_nr_ns(task, ns) 0

/* Lists */
struct hlist_node {
	struct hlist_node *next, **pprev;
};

struct hlist_head {
	struct hlist_node *first;
};

void hlist_add_head(struct hlist_node *node, struct hlist_head *head);
void hlist_del(struct hlist_node *node);

#define hlist_for_each_entry(entry, head, member)                              \
	for (struct hlist_node *at = (head)->first;                            \
	     at && ((entry) = container_of(at, __typeof__(*(entry)), member)); \
	     at = at->next)

#endif /* TESTS_MODULE_KERNEL_H */
