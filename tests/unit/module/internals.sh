#!/bin/sh
# SPDX-License-Identifier: BSD-2-Clause
# tests/layers finds the kernel's internals outside compat, whatever the variables
# are called, and accepts the module's own fields of the same names.
# shellcheck source=tests/lib.sh
. "$HWPMC_TOP/tests/lib.sh"

mkdir -p kmod/base kmod/compat
cat >kmod/base/holder.h <<'END'
struct pmc_holder {
	struct perf_event *one, *many[2];
	struct pmc_holder *next;
	int state;
};

struct perf_event *pmc_find(void);
struct pmc_holder *pmc_holder_of(struct perf_event *event);
END

# plant FOLDER STATEMENTS: writes them into a function, after one that has a perf
# event of the same name as its own parameter.
plant() {
	rm -f kmod/*/planted.c
	printf '%b\n' 'static void earlier(struct perf_event *event)' '{' '}' \
		'static void planted(struct pmc_holder *event,' \
		'\t\t    const struct perf_event *given)' '{' "\t$2" '}' \
		>"kmod/$1/planted.c"
}

# refused MESSAGE STATEMENTS
refused() {
	plant base "$2"
	expect_status 1 "$HWPMC_TOP/tests/layers" kmod
	expect_match out "^base/planted.c:.*$1"
	plant compat "$2"
	"$HWPMC_TOP/tests/layers" kmod >out || true
	expect_no_match out "$1"
}

for statements in \
	'use(given->state);' \
	'use((*given).state);' \
	'use(given\n\t\t->attr.freq);' \
	'struct pmu *a = get(1, 2), *b;\n\tuse(b->type);' \
	'use(event->one->count);' \
	'use(event->next->many[i + 1]->count);' \
	'use(READ_ONCE(event->one)->count);' \
	'use(pmc_find()->count);' \
	'use(((struct perf_event *)data)->count);' \
	'typeof(given) copy = given;' \
	'list_for_each_entry(given, list, sibling_list)\n\t\tuse(0);' \
	'use(container_of(node, struct perf_event, migrate_entry));' \
	'use(current->perf_event_ctxp);' \
	'use(PERF_HES_STOPPED);'; do
	refused 'a private field' "$statements"
done

for statements in \
	'use(regs_get_kernel_argument(regs, 0));' \
	'struct pmc_hook hook = PMC_KPROBE(\n\t\t"do_exit", probe);' \
	'struct pmc_hook hook = PMC_KPROBE(name, probe);' \
	'register_kprobe(&probe);'; do
	refused 'a kprobe' "$statements"
done

plant base 'use(event->state, event->next->state, pmc_holder_of(given)->state);'
expect_status 0 "$HWPMC_TOP/tests/layers" kmod

echo '/* Test: tests/guest/no_such_test.c */' >kmod/compat/guarded.h
expect_status 1 "$HWPMC_TOP/tests/layers" kmod
expect_match out 'no_such_test.c does not exist'
