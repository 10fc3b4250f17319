// SPDX-License-Identifier: BSD-2-Clause
/*
 * Finds an image's code from its executable sections, or else from its
 * segments.
 */
#include "areas.h"

#include <string.h>

static int add(struct stat_areas *areas, struct stat_area area)
{
	struct stat_area *room =
		stat_vector_grow(&areas->list, sizeof(area), 1);

	if (room)
		*room = area;
	return room ? 0 : -1;
}

static bool is_plt(const char *name)
{
	return name && (!strcmp(name, ".plt") || !strcmp(name, ".iplt") ||
			!strncmp(name, ".plt.", strlen(".plt.")));
}

static int read_sections(struct stat_areas *areas, Elf *elf)
{
	Elf_Scn *section = NULL;
	GElf_Shdr header;
	size_t names;

	if (elf_getshdrstrndx(elf, &names))
		return 0;
	while ((section = elf_nextscn(elf, section)))
		if (gelf_getshdr(section, &header) &&
		    header.sh_type == SHT_PROGBITS &&
		    header.sh_flags & SHF_EXECINSTR &&
		    add(areas, (struct stat_area){
				       header.sh_offset, header.sh_addr,
				       header.sh_size,
				       is_plt(elf_strptr(elf, names,
							 header.sh_name)) }))
			return -1;
	return 0;
}

static int read_segments(struct stat_areas *areas, Elf *elf)
{
	bool has_sections = areas->list.count;
	GElf_Phdr header;

	for (int i = 0; gelf_getphdr(elf, i, &header); i++) {
		areas->is_program |= header.p_type == PT_INTERP;
		if (!has_sections && header.p_type == PT_LOAD &&
		    header.p_flags & PF_X &&
		    add(areas,
			(struct stat_area){ header.p_offset, header.p_vaddr,
					    header.p_filesz, false }))
			return -1;
	}
	return 0;
}

static int by_offset(const void *a, const void *b)
{
	return STAT_ORDER(((const struct stat_area *)a)->offset,
			  ((const struct stat_area *)b)->offset);
}

/*
 * Drops the areas that are empty, overlap, or lie outside the file. Those
 * beyond 4 GiB go too, because the offset in a table's row has 32 bits.
 */
static void drop_invalid(struct stat_vector *list, uint64_t file_bytes)
{
	uint64_t from = 0,
		 to = file_bytes < UINT32_MAX ? file_bytes : UINT32_MAX;
	struct stat_area *kept = list->items;
	size_t count = 0;

	STAT_FOR_EACH(struct stat_area, area, list) {
		if (!area->bytes || area->offset < from || area->offset > to ||
		    area->bytes > to - area->offset ||
		    area->address > UINT64_MAX - area->bytes)
			continue;
		from = area->offset + area->bytes;
		kept[count++] = *area;
	}
	list->count = count;
}

int stat_areas_read(struct stat_areas *areas, const struct stat_elf *file)
{
	struct stat status;
	GElf_Ehdr header;

	if (!gelf_getehdr(file->elf, &header) || fstat(file->fd, &status))
		return -1;
	areas->entry = header.e_entry;
	areas->is_program = header.e_type == ET_EXEC;
	if (read_sections(areas, file->elf) || read_segments(areas, file->elf))
		return -1;
	stat_vector_sort(&areas->list, sizeof(struct stat_area), by_offset);
	drop_invalid(&areas->list, status.st_size);
	return 0;
}

const struct stat_area *stat_areas_from(const struct stat_areas *areas,
					uint64_t offset)
{
	const struct stat_area *list = areas->list.items;
	size_t low = 0, high = areas->list.count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (list[middle].offset + list[middle].bytes <= offset)
			low = middle + 1;
		else
			high = middle;
	}
	return low < areas->list.count ? &list[low] : NULL;
}
