/* SPDX-License-Identifier: GPL-2.0 */
/* Images: the files that an owner's targets have mapped; see image.c. */
#ifndef PMC_IMAGE_H
#define PMC_IMAGE_H

#include "base/core.h"

struct pmc_images;

void pmc_images_close(struct pmc_images *images);
void pmc_images_free(struct pmc_images *images);
bool pmc_images_note(struct pmc_images *images, struct hwpmc_record_map *map,
		     struct vm_area_struct *vma);

void pmc_images_retract(struct pmc_images *images, u32 number);
bool pmc_images_identify(struct pmc_images *images, u32 number,
			 struct hwpmc_file_id *id);
struct hwpmc_file_id pmc_file_id(struct file *file);
u32 pmc_image_of_special(struct vm_area_struct *vma);
size_t pmc_images_bytes(void);
struct pmc_images *pmc_images_alloc(void);
struct file *pmc_images_take(struct pmc_images *images, u32 number,
			     bool forget);

/* build_id.c */
unsigned int pmc_build_id_read(struct file *file, u8 *id);

#endif /* PMC_IMAGE_H */
