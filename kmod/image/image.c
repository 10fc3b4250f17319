// SPDX-License-Identifier: GPL-2.0
/*
 * The table of the files that an owner's targets have mapped. Each image gets a
 * number, which its MAP record carries, and the file is held open until the
 * owner has asked for it. So the owner can read a file that has since been
 * deleted, or that lies in a container. After that, the slot only keeps the
 * next mapping of the file from waking the owner, and may go to another file.
 *
 * A number is a slot's index and the count of the slot's uses. A slot that has
 * used up its numbers is never used again, so a late request cannot find
 * another file.
 */
#include <linux/file.h>
#include <linux/hash.h>
#include <linux/kdev_t.h>
#include <linux/slab.h>

#include "image/image.h"

#define PMC_IMAGE_BITS	 12
#define PMC_IMAGES	 (1U << PMC_IMAGE_BITS)
#define PMC_IMAGE_PROBES 32
/* With one more use, a slot's number could equal HWPMC_IMAGE_VDSO. */
#define PMC_IMAGE_USES_MAX ((U32_MAX >> PMC_IMAGE_BITS) - 1)

struct pmc_image {
	struct hwpmc_file_id id;
	struct file *file; /* NULL once the owner has asked for it */
	u64 mapped_at; /* nr_mappings at its last mapping; 0 if free */
	u32 uses;
};

struct pmc_images {
	raw_spinlock_t lock; /* guards all the rest */
	bool closed;
	u64 nr_mappings;
	struct pmc_image slots[PMC_IMAGES];
};

/*
 * Returns the size of a table, for the owner's budget.
 *
 * Context: any.
 */
size_t pmc_images_bytes(void)
{
	return sizeof(struct pmc_images);
}

/*
 * Returns an empty table, or NULL.
 *
 * Context: process. May sleep.
 */
struct pmc_images *pmc_images_alloc(void)
{
	struct pmc_images *images =
		kvzalloc(sizeof(*images), GFP_KERNEL_ACCOUNT);

	if (images)
		raw_spin_lock_init(&images->lock);
	return images;
}

/*
 * Puts every file that is held. Probes can still find the table until a grace
 * period has passed, but they leave a closed table alone, so the slots need no
 * lock here. @images may be NULL.
 *
 * Context: process, under the owner's lock. May sleep.
 */
void pmc_images_close(struct pmc_images *images)
{
	unsigned int i;

	if (!images)
		return;
	raw_spin_lock_irq(&images->lock);
	images->closed = true;
	raw_spin_unlock_irq(&images->lock);
	for (i = 0; i < PMC_IMAGES; i++)
		if (images->slots[i].file)
			fput(images->slots[i].file);
}

/*
 * Frees a table that holds no file. @images may be NULL.
 *
 * Context: process, once no probe can find the table. May sleep.
 */
void pmc_images_free(struct pmc_images *images)
{
	kvfree(images);
}

/*
 * Returns what identifies this version of a file. A file that is rewritten gets
 * another id.
 *
 * Context: any but an NMI.
 */
struct hwpmc_file_id pmc_file_id(struct file *file)
{
	struct inode *inode = file_inode(file);
	struct timespec64 mtime = inode_get_mtime(inode);

	return (struct hwpmc_file_id){
		.inode = inode->i_ino,
		.file_bytes = i_size_read(inode),
		.mtime_ns = timespec64_to_ns(&mtime),
		.device = new_encode_dev(inode->i_sb->s_dev),
		.generation = inode->i_generation,
	};
}

static bool pmc_image_is(const struct pmc_image *image,
			 const struct hwpmc_file_id *id)
{
	return image->mapped_at && !memcmp(&image->id, id, sizeof(*id));
}

/*
 * Returns the file's slot, or else the least recently used slot that holds no
 * file, or NULL.
 */
static struct pmc_image *pmc_images_search(struct pmc_images *images,
					   const struct hwpmc_file_id *id)
{
	u32 first = hash_64(id->inode ^ id->mtime_ns ^ (u64)id->device << 32,
			    PMC_IMAGE_BITS);
	struct pmc_image *oldest = NULL;
	u32 i;

	for (i = 0; i < PMC_IMAGE_PROBES; i++) {
		struct pmc_image *image =
			&images->slots[(first + i) % PMC_IMAGES];

		if (pmc_image_is(image, id))
			return image;
		if (!image->file && image->uses < PMC_IMAGE_USES_MAX &&
		    (!oldest || image->mapped_at < oldest->mapped_at))
			oldest = image;
	}
	return oldest;
}

/*
 * Returns the file's number, or 0 if it is no regular file or there is no room.
 */
static u32 pmc_images_number(struct pmc_images *images, struct file *file,
			     bool *added)
{
	struct hwpmc_file_id id = pmc_file_id(file);
	struct pmc_image *image;
	unsigned long flags;
	u32 number = 0;

	if (!S_ISREG(file_inode(file)->i_mode))
		return 0;
	raw_spin_lock_irqsave(&images->lock, flags);
	image = images->closed ? NULL : pmc_images_search(images, &id);
	if (image) {
		*added = !pmc_image_is(image, &id);
		if (*added) {
			image->id = id;
			image->file = get_file(file);
			image->uses++;
		}
		image->mapped_at = ++images->nr_mappings;
		number = image->uses << PMC_IMAGE_BITS |
			 (image - images->slots);
	}
	raw_spin_unlock_irqrestore(&images->lock, flags);
	return number;
}

static struct pmc_image *pmc_images_find(struct pmc_images *images, u32 number)
{
	struct pmc_image *image = &images->slots[number % PMC_IMAGES];

	lockdep_assert_held(&images->lock);
	if (images->closed || !image->mapped_at ||
	    image->uses != number >> PMC_IMAGE_BITS)
		return NULL;
	return image;
}

/*
 * Gives the id of the file that has a number. Returns false if none has it any
 * more.
 *
 * Context: process, with interrupts on.
 */
bool pmc_images_identify(struct pmc_images *images, u32 number,
			 struct hwpmc_file_id *id)
{
	struct pmc_image *image;

	raw_spin_lock_irq(&images->lock);
	image = pmc_images_find(images, number);
	if (image)
		*id = image->id;
	raw_spin_unlock_irq(&images->lock);
	return image;
}

/*
 * Hands the table's reference to an image's file to the caller, or returns NULL
 * if none is held. With @forget, the next mapping of the file counts as new.
 *
 * Context: any but an NMI.
 */
struct file *pmc_images_take(struct pmc_images *images, u32 number, bool forget)
{
	struct file *file = NULL;
	struct pmc_image *image;
	unsigned long flags;

	raw_spin_lock_irqsave(&images->lock, flags);
	image = pmc_images_find(images, number);
	if (image) {
		swap(file, image->file);
		if (forget)
			image->mapped_at = 0;
	}
	raw_spin_unlock_irqrestore(&images->lock, flags);
	return file;
}

/**
 * pmc_images_retract() - undo a pmc_images_note() that added an image
 * @images: the table
 * @number: the image, whose record was lost, so that the owner will never ask for it
 *
 * Context: any but the NMI. The mapping must still have its own reference to the
 * file, so that ours is not the last.
 */
void pmc_images_retract(struct pmc_images *images, u32 number)
{
	struct file *file = pmc_images_take(images, number, true);

	if (file)
		fput(file);
}

/*
 * Returns HWPMC_IMAGE_VDSO if a mapping without a file is the native vDSO, and
 * 0 for any other. A 32-bit process's vDSO is different code, and gets 0.
 *
 * Context: any but an NMI, under the mapping's mmap lock.
 */
u32 pmc_image_of_special(struct vm_area_struct *vma)
{
	const char *name = vma->vm_ops && vma->vm_ops->name ?
				   vma->vm_ops->name(vma) :
				   NULL;
	bool native = !IS_ENABLED(CONFIG_64BIT) ||
		      upper_32_bits(vma->vm_mm->task_size);

	return native && name && !strcmp(name, "[vdso]") ? HWPMC_IMAGE_VDSO : 0;
}

/**
 * pmc_images_note() - give a mapping's record its image number
 * @images: the table, or NULL
 * @map: the record
 * @vma: the mapping
 *
 * Context: any but the NMI.
 * Return: whether the image is new.
 */
bool pmc_images_note(struct pmc_images *images, struct hwpmc_record_map *map,
		     struct vm_area_struct *vma)
{
	bool added = false;

	if (!images)
		map->image = 0;
	else if (vma->vm_file)
		map->image = pmc_images_number(images, vma->vm_file, &added);
	else
		map->image = pmc_image_of_special(vma);
	return added;
}
