// SPDX-License-Identifier: BSD-2-Clause
/*
 * Keeps one object for each image and each function, and reads an image's
 * layout from its ELF headers.
 */
#include "image.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

#include "../base/range.h"
#include "../base/text.h"

struct stat_image *stat_image_get(struct stat_catalog *catalog,
				  enum stat_image_kind kind, const char *path,
				  const struct stat_identity *identity)
{
	struct stat_image_key key = {
		.path = stat_set_string(&catalog->strings, path),
		.kind = kind,
	};
	struct stat_image *image;

	if (!key.path)
		return NULL;
	if (identity)
		key.identity = *identity;
	image = STAT_SET_GET(&catalog->images, struct stat_image, &key);
	if (!image || image->catalog)
		return image;
	image->catalog = catalog;
	image->public.path = key.path;
	image->public.name = basename(key.path);
	if (kind == STAT_IMAGE_KERNEL)
		image->public.flags = PMCSTAT_IMAGE_KERNEL;
	if (kind == STAT_IMAGE_UNMAPPED)
		image->public.flags = PMCSTAT_IMAGE_UNMAPPED;
	return image;
}

void stat_catalog_free(struct stat_catalog *catalog)
{
	struct stat_image *image;

	STAT_FOR_EACH_POINTER(image, &catalog->images.objects) {
		stat_vector_free(&image->layout.segments);
		stat_vector_free(&image->logged);
		stat_symbols_free(image->symbols);
		stat_dwarf_free(image->dwarf);
	}
	stat_set_free(&catalog->images);
	stat_set_free(&catalog->functions);
	stat_set_free(&catalog->files);
	stat_set_free(&catalog->strings);
}

static void widen_text(struct stat_layout *layout, uint64_t start,
		       uint64_t bytes)
{
	if (!layout->text_end || start < layout->text_start)
		layout->text_start = start;
	layout->text_end = MAX(layout->text_end, stat_range_end(start, bytes));
}

static void measure_text(struct stat_layout *layout, Elf *elf)
{
	Elf_Scn *section = NULL;
	GElf_Shdr header;

	while ((section = elf_nextscn(elf, section)))
		if (gelf_getshdr(section, &header) &&
		    (header.sh_flags & SHF_EXECINSTR))
			widen_text(layout, header.sh_addr, header.sh_size);
	if (layout->text_end)
		return;
	STAT_FOR_EACH(struct stat_segment, segment, &layout->segments)
		widen_text(layout, segment->address, segment->bytes);
}

static int read_interpreter(struct stat_image *image, Elf *elf,
			    const GElf_Phdr *header)
{
	Elf_Data *data;

	if (header->p_filesz > PATH_MAX)
		return 0;
	data = elf_getdata_rawchunk(elf, header->p_offset, header->p_filesz,
				    ELF_T_BYTE);
	if (!data || !data->d_size || !memchr(data->d_buf, '\0', data->d_size))
		return 0;
	image->layout.interpreter =
		stat_set_string(&image->catalog->strings, data->d_buf);
	return image->layout.interpreter ? 0 : -1;
}

static int read_layout(struct stat_image *image, Elf *elf)
{
	struct stat_layout *layout = &image->layout;
	GElf_Ehdr file;
	GElf_Phdr header;

	layout->entry = gelf_getehdr(elf, &file) ? file.e_entry : 0;
	for (int i = 0; gelf_getphdr(elf, i, &header); i++) {
		struct stat_segment *segment;

		if (header.p_type == PT_INTERP &&
		    read_interpreter(image, elf, &header))
			return -1;
		if (header.p_type != PT_LOAD || !(header.p_flags & PF_X))
			continue;
		if (!layout->segments.count)
			layout->text_base = header.p_vaddr &
					    -MAX(header.p_align, 1);
		segment = stat_vector_grow(&layout->segments, sizeof(*segment),
					   1);
		if (!segment)
			return -1;
		*segment = (struct stat_segment){ header.p_offset,
						  header.p_filesz,
						  header.p_vaddr };
	}
	measure_text(layout, elf);
	return 0;
}

int stat_image_load(struct stat_image *image)
{
	struct stat_elf file;
	int result;

	if (image->state != STAT_IMAGE_UNTRIED || !stat_image_is_file(image))
		return 0;
	if (stat_find_image(image, &file)) {
		image->error = errno;
		image->state = errno == ESTALE ? STAT_IMAGE_REPLACED :
						 STAT_IMAGE_MISSING;
		return 0;
	}
	result = read_layout(image, file.elf);
	if (!stat_image_watch(image, &file)) {
		image->state = STAT_IMAGE_REPLACED;
		image->error = ESTALE;
	} else if (image->layout.segments.count) {
		image->state = STAT_IMAGE_FOUND;
		if (file.path)
			image->public.file = stat_set_string(
				&image->catalog->strings, file.path);
	} else {
		image->state = STAT_IMAGE_MISSING;
		image->error = ENOEXEC;
	}
	stat_elf_close(&file);
	return result;
}

bool stat_image_address(const struct stat_image *image, uint64_t position,
			uint64_t *address)
{
	if (image->state != STAT_IMAGE_FOUND)
		return false;
	if (image->key.kind == STAT_IMAGE_LINKED) {
		*address = position;
		return true;
	}
	STAT_FOR_EACH(struct stat_segment, segment, &image->layout.segments) {
		if (position - segment->offset < segment->bytes) {
			*address =
				position - segment->offset + segment->address;
			return true;
		}
	}
	return false;
}

void stat_image_report_progress(const struct stat_image *image)
{
	const struct stat_catalog *catalog = image->catalog;

	if (catalog->progress)
		catalog->progress(catalog->context, image->public.path);
}

struct function {
	struct pmcstat_function public;
	struct function_key {
		uint64_t start;
		uint64_t end;
		const struct stat_image *image;
		const char *symbol;
	} key;
};

static const char *readable_name(struct stat_set *strings, const char *symbol,
				 uint64_t start)
{
	char mangled[STAT_NAME_BYTES], name[STAT_NAME_BYTES + 8];
	const char *suffix = strrchr(symbol, '@');
	size_t length;

	if (!symbol[0]) {
		snprintf(name, sizeof(name), "0x%" PRIx64, start);
		return stat_set_string(strings, name);
	}
	if (!suffix || strcmp(suffix, "@plt") != 0)
		return stat_set_string(strings, stat_demangle(symbol, name));
	snprintf(mangled, sizeof(mangled), "%.*s", (int)(suffix - symbol),
		 symbol);
	if (stat_demangle(mangled, name) != name)
		return symbol;
	length = strlen(name);
	snprintf(name + length, sizeof(name) - length, "%s", suffix);
	return stat_set_string(strings, name);
}

const struct pmcstat_function *stat_function_get(struct stat_image *image,
						 const char *symbol,
						 uint64_t start, uint64_t end,
						 uint32_t flags)
{
	struct stat_catalog *catalog = image->catalog;
	struct function_key key = {
		start, end, image, stat_set_string(&catalog->strings, symbol)
	};
	struct function *function;
	const char *name;

	if (!key.symbol)
		return NULL;
	function = STAT_SET_GET(&catalog->functions, struct function, &key);
	if (!function)
		return NULL;
	if (function->public.name)
		return &function->public;
	name = readable_name(&catalog->strings, key.symbol, start);
	function->public = (struct pmcstat_function){
		.name = name,
		.symbol = symbol[0] ? key.symbol : name,
		.image = &image->public,
		.start = start,
		.end = end,
		.index = stat_set_index(function),
		.flags = flags,
	};
	return name ? &function->public : NULL;
}
