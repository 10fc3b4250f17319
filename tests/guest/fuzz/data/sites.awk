# SPDX-License-Identifier: BSD-2-Clause
# Picks the calls that can fail for lack of memory from the output of "calls",
# as "FUNCTION OFFSET RESULT CALLEE". RESULT is what such a failure returns.

{
	name = $3
	sub(/^_+/, "", name)
	sub(/_noprof$/, "", name)
}

name ~ /^(kv?[mcz]alloc|v[mcz]alloc|kv?realloc|kmem_cache_(alloc|create))/ ||
name ~ /^(alloc_(pages|percpu|cpumask|workqueue)|pcpu_alloc|vmap$)/ ||
name ~ /^(get_(zeroed_page|free_pages)|k(str|mem)dup)/ {
	print $1, $2, 0, $3
	next
}

name ~ /^(xa_(insert|alloc)|vm_insert_pages?|dentry_open|get_unused_fd_flags)$/ ||
name == "vmemdup_user" ||
name ~ /^(perf_event_create_kernel_counter|cpuhp_setup_state|misc_register)$/ ||
name ~ /^(register_(kprobe|module_notifier|nmi_handler)|tracepoint_probe_register)/ {
	print $1, $2, -12, $3
	next
}

# These sound as if they could, and cannot.
name ~ /unregister|deregister|unmap|^register_syscore|^bus_register_notifier/ { next }
name == "rb_insert_color" { next }

name ~ /alloc|dup|create|register|insert|_new|open$|get_.*page|xa_store|map$/ &&
    name != "nonseekable_open" {
	print "sites.awk: say whether " $3 " allocates" >"/dev/stderr"
	exit 1
}
