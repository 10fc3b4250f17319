// SPDX-License-Identifier: GPL-2.0
/*
 * Filling in the records that describe tasks and mappings. The process and
 * thread ids are left to the caller, since they depend on the reader's pid
 * namespace.
 */
#include <linux/dcache.h>

#include "image/image.h"
#include "ring/ring.h"
#include "sample/sideband.h"

/*
 * Builds the path within the file's own filesystem, for where d_path() cannot
 * be used. A concurrent rename can garble it, which the reader notices when it
 * checks the build id.
 */
static char *pmc_describe_local_path(struct dentry *dentry, char *buffer)
{
	char *start = buffer + PATH_MAX - 1;

	*start = '\0';
	rcu_read_lock();
	/* A memfd, or shared memory, has a name but is its own root. */
	do {
		u32 length = READ_ONCE(dentry->d_name.len);

		if (length >= start - buffer)
			break;
		start -= length;
		if (copy_from_kernel_nofault(
			    start, READ_ONCE(dentry->d_name.name), length))
			memset(start, '?', length);
		*--start = '/';
		dentry = READ_ONCE(dentry->d_parent);
	} while (!IS_ROOT(dentry));
	rcu_read_unlock();
	return start;
}

/*
 * Writes the file's path to @buffer, and returns the record flags that go with
 * it.
 */
static u32 pmc_describe_path(char *buffer, struct file *file)
{
	/* d_path() may take locks that sleep on PREEMPT_RT. */
	bool local = IS_ENABLED(CONFIG_PREEMPT_RT) && !preemptible();
	const struct path *path = file_user_path(file);
	const char *start =
		local ? pmc_describe_local_path(path->dentry, buffer) :
			d_path(path, buffer, PATH_MAX);

	if (IS_ERR(start) || !*start)
		start = "[unnamed]";
	memmove(buffer, start, strlen(start) + 1);
	return local ? HWPMC_TASK_LOCAL_PATH : 0;
}

/* Pads the string that ends a record, and gives the record its header. */
static void pmc_describe_finish(struct hwpmc_record *record, u32 type,
				size_t fixed_bytes, char *text)
{
	size_t length = text ? strlen(text) : 0;
	size_t text_bytes = text ? round_up(length + 1, 8) : 0;

	if (text)
		memset(text + length, 0, text_bytes - length);
	pmc_record_init(record, type, fixed_bytes + text_bytes,
			ktime_get_mono_fast_ns());
}

/*
 * Fills in a FORK, EXEC, NAME or EXIT record. An EXEC record ends with the path
 * of @program, which may be NULL, and needs PMC_DESCRIPTION_BYTES of room.
 *
 * Context: any but an NMI. Does not sleep.
 */
void pmc_describe_task(struct hwpmc_record_task *record, u32 type,
		       struct task_struct *task, struct file *program)
{
	char *path = NULL;

	*record = (struct hwpmc_record_task){
		.flags = task->flags & PF_KTHREAD ? HWPMC_TASK_KERNEL : 0,
	};
	strscpy_pad(record->name, task->comm, sizeof(record->name));
	if (type == HWPMC_RECORD_EXEC) {
		record->path_offset = sizeof(*record);
		path = (char *)(record + 1);
		*path = '\0';
		if (program)
			record->flags |= pmc_describe_path(path, program);
	}
	pmc_describe_finish(&record->record, type, sizeof(*record), path);
}

static void pmc_describe_file(struct hwpmc_record_map *record,
			      struct file *file)
{
	struct hwpmc_file_id id = pmc_file_id(file);

	record->inode = id.inode;
	record->device = id.device;
	record->generation = id.generation;
	record->file_bytes = id.file_bytes;
	record->mtime_ns = id.mtime_ns;
	record->build_id_bytes = pmc_build_id_read(file, record->build_id);
}

/*
 * Fills in a MAP record, which needs PMC_DESCRIPTION_BYTES of room.
 *
 * Context: any but an NMI, under the mapping's mmap lock. Does not sleep.
 */
void pmc_describe_map(struct hwpmc_record_map *record,
		      struct vm_area_struct *vma)
{
	char *path = (char *)(record + 1);

	*record = (struct hwpmc_record_map){
		.start = vma->vm_start,
		.length = vma->vm_end - vma->vm_start,
		.path_offset = sizeof(*record),
	};
	*path = '\0';
	if (vma->vm_file) {
		record->file_offset = (u64)vma->vm_pgoff << PAGE_SHIFT;
		pmc_describe_file(record, vma->vm_file);
		record->flags = pmc_describe_path(path, vma->vm_file);
	} else if (vma->vm_ops && vma->vm_ops->name) {
		strscpy(path, vma->vm_ops->name(vma) ?: "", PATH_MAX);
	}
	pmc_describe_finish(&record->record, HWPMC_RECORD_MAP, sizeof(*record),
			    path);
}
