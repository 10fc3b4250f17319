// SPDX-License-Identifier: GPL-2.0
/* The ioctls that create, flush and destroy rings, and that open an image. */
#include <linux/cred.h>
#include <linux/file.h>
#include <linux/sizes.h>

#include "control/group.h"
#include "ioctl/ioctl.h"
#include "sample/recording.h"

/*
 * Returns how many times the default size a ring gets if it takes copies of
 * stacks, which pile up while the reader opens an image. The factor shrinks as
 * the CPUs grow in number. It is lower for an unprivileged user, whose budget
 * has to last for several recordings.
 */
static u32 pmc_rings_capture_scale(const struct pmc_owner *owner)
{
	return clamp((owner->budget ? 8U : 32U) / num_present_cpus(), 2U, 8U);
}

/* Validates a request for rings, and fills in the sizes that will apply. */
static int pmc_rings_check_request(const struct pmc_owner *owner,
				   struct hwpmc_rings *request)
{
	u64 scale = request->flags & HWPMC_RINGS_F_UNWIND ?
			    pmc_rings_capture_scale(owner) :
			    1;
	u32 bytes =
		request->data_bytes ?:
			min_t(u64, scale * pmc_rings_default_bytes(), SZ_1G);

	if (request->flags & ~(HWPMC_RINGS_F_IMAGES | HWPMC_RINGS_F_UNWIND) ||
	    request->flags == HWPMC_RINGS_F_UNWIND || bytes > SZ_1G ||
	    request->depth > HWPMC_DEPTH_MAX)
		return -EINVAL;
	bytes = roundup_pow_of_two(max_t(u32, bytes, PAGE_SIZE));
	request->data_bytes = bytes;
	request->map_bytes = PAGE_SIZE + bytes;
	request->wakeup_bytes =
		min(request->wakeup_bytes ?: bytes / 4, bytes / 2);
	request->depth = request->depth ?: READ_ONCE(pmc_params.callchaindepth);
	return 0;
}

/*
 * Handles HWPMC_IOC_RINGS_CREATE.
 *
 * Context: process, under the owner's lock; may sleep.
 */
int pmc_rings_create_ioctl(struct pmc_owner *owner, void *argument)
{
	struct hwpmc_rings *request = argument;
	int err = pmc_rings_check_request(owner, request);

	return err ?: pmc_recording_create(owner, request);
}

static int pmc_rings_check_plain(struct pmc_owner *owner,
				 const struct hwpmc_plain *plain)
{
	if (plain->reserved)
		return -EINVAL;
	return pmc_owner_rings(owner) ? 0 : -ENOBUFS;
}

/*
 * Handles HWPMC_IOC_RINGS_DESTROY. The PMCs that need the rings are stopped.
 *
 * Context: process, under the owner's lock; may sleep.
 */
int pmc_rings_destroy_ioctl(struct pmc_owner *owner, void *argument)
{
	int err = pmc_rings_check_plain(owner, argument);
	unsigned long handle;
	struct pmc *pmc;

	if (err)
		return err;
	xa_for_each(&owner->pmcs, handle, pmc)
		if (pmc_makes_records(pmc))
			pmc_stop(pmc);
	pmc_recording_destroy(owner);
	return 0;
}

/*
 * Handles HWPMC_IOC_RINGS_FLUSH.
 *
 * Context: process, under the owner's lock; may sleep.
 */
int pmc_rings_flush_ioctl(struct pmc_owner *owner, void *argument)
{
	int err = pmc_rings_check_plain(owner, argument);

	if (!err)
		pmc_rings_flush(pmc_owner_rings(owner));
	return err;
}

/*
 * Opens a mapped file anew, with the caller's rights. Returns the descriptor.
 */
static int pmc_image_open(struct file *mapped)
{
	const struct path *path = file_user_path(mapped);
	struct file *file;
	int fd;

	if (path_permission(path, MAY_READ))
		return -EACCES;
	fd = get_unused_fd_flags(O_CLOEXEC);
	if (fd < 0)
		return fd;
	file = dentry_open(path, O_RDONLY | O_LARGEFILE | O_NONBLOCK,
			   current_cred());
	if (IS_ERR(file)) {
		put_unused_fd(fd);
		return PTR_ERR(file);
	}
	fd_install(fd, file);
	return fd;
}

/*
 * Handles HWPMC_IOC_IMAGE. Without flags, it returns a new descriptor.
 *
 * Context: process, under the owner's lock; may sleep.
 */
int pmc_image_ioctl(struct pmc_owner *owner, void *argument)
{
	struct pmc_recording *recording = pmc_owner_recording(owner);
	const struct hwpmc_image *request = argument;
	bool forget = request->flags & HWPMC_IMAGE_F_FORGET;
	struct file *file;
	int ret;

	if (request->reserved ||
	    request->flags & ~(HWPMC_IMAGE_F_DROP | HWPMC_IMAGE_F_FORGET))
		return -EINVAL;
	if (!recording || !recording->images)
		return -ENOENT;
	file = pmc_images_take(recording->images, request->image, forget);
	if (!file)
		return forget ? 0 : -ENOENT;

	ret = request->flags ? 0 : pmc_image_open(file);
	fput(file);
	return ret;
}
