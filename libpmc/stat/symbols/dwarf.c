// SPDX-License-Identifier: BSD-2-Clause
/*
 * Finds source lines and inlined functions through libdw. A compilation unit is
 * indexed when an address first falls in it, so the cost follows the amount of
 * code that was sampled.
 */
#include <dwarf.h>
#include <elfutils/libdwelf.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "image.h"

/* Scopes, and so inlined calls, that are nested deeper than this are ignored. */
#define MAX_DEPTH 256

struct scope {
	uint64_t start;
	uint64_t end;
	Dwarf_Off die;
};

struct unit {
	bool indexed;
	/* Below this address, a line may belong to a discarded function. */
	uint64_t discarded_end;
	struct stat_vector functions; /* struct scope, sorted */
	Dwarf_Off key;
};

struct source {
	struct stat_elf file;
	Dwarf *dwarf;
};

struct stat_dwarf {
	struct source main;
	struct source shared; /* what dwz moved out of it */
	struct stat_vector unit_scopes; /* sorted */
	struct stat_set units;
};

static int add_scopes(struct stat_vector *scopes, Dwarf_Die *die,
		      uint64_t *discarded_end)
{
	Dwarf_Addr base, start, end;
	ptrdiff_t at = 0;

	while ((at = dwarf_ranges(die, at, &base, &start, &end)) > 0) {
		struct scope *scope;

		/* Linkers put the code that they discard at 0 or 1. */
		if (start <= 1 && discarded_end)
			*discarded_end = MAX(*discarded_end, end);
		if (start <= 1 || start >= end)
			continue;
		scope = stat_vector_grow(scopes, sizeof(*scope), 1);
		if (!scope)
			return -1;
		*scope = (struct scope){ start, end, dwarf_dieoffset(die) };
	}
	return 0;
}

static int compare_scopes(const void *left, const void *right)
{
	const struct scope *a = left, *b = right;

	return a->start != b->start ? STAT_ORDER(a->start, b->start) :
				      STAT_ORDER(a->die, b->die);
}

static int locate_in_scope(const void *key, const void *item)
{
	const struct scope *scope = item;
	uint64_t address = *(const uint64_t *)key;

	return address < scope->start ? -1 : address >= scope->end;
}

static bool find_scope(Dwarf *dwarf, const struct stat_vector *scopes,
		       uint64_t address, Dwarf_Die *die)
{
	const struct scope *scope =
		scopes->count ? bsearch(&address, scopes->items, scopes->count,
					sizeof(*scope), locate_in_scope) :
				NULL;

	return scope && dwarf_offdie(dwarf, scope->die, die);
}

/*
 * Sorts the scopes, and trims those that overlap. Several units may describe
 * the same copy of a template; the linker kept the first unit's, so that one
 * wins.
 */
static void sort_scopes(struct stat_vector *scopes)
{
	struct scope *all = scopes->items;
	size_t kept = 0;

	stat_vector_sort(scopes, sizeof(*all), compare_scopes);
	for (size_t i = 0; i < scopes->count; i++) {
		struct scope scope = all[i];

		if (kept && scope.start < all[kept - 1].end)
			scope.start = all[kept - 1].end;
		if (scope.start < scope.end)
			all[kept++] = scope;
	}
	scopes->count = kept;
}

static bool may_hold_functions(int tag)
{
	return tag == DW_TAG_namespace || tag == DW_TAG_module ||
	       tag == DW_TAG_subprogram || tag == DW_TAG_lexical_block ||
	       tag == DW_TAG_class_type || tag == DW_TAG_structure_type ||
	       tag == DW_TAG_union_type;
}

static int index_functions(struct unit *unit, Dwarf_Die *parent, int depth)
{
	Dwarf_Die die;

	if (depth == MAX_DEPTH || dwarf_child(parent, &die))
		return 0;
	do {
		int tag = dwarf_tag(&die);

		if (tag == DW_TAG_subprogram &&
		    dwarf_hasattr(&die, DW_AT_declaration))
			continue;
		if ((tag == DW_TAG_subprogram &&
		     add_scopes(&unit->functions, &die,
				&unit->discarded_end)) ||
		    (may_hold_functions(tag) &&
		     index_functions(unit, &die, depth + 1)))
			return -1;
	} while (!dwarf_siblingof(&die, &die));
	return 0;
}

static bool is_unused(const char *name)
{
	static const char *const unused[] = {
		".debug_aranges",  ".debug_frame",    ".debug_loc",
		".debug_loclists", ".debug_macinfo",  ".debug_macro",
		".debug_pubnames", ".debug_pubtypes",
	};

	for (size_t i = 0; name && i < STAT_COUNT(unused); i++)
		if (!strcmp(name, unused[i]))
			return true;
	return false;
}

/*
 * libdw reads and decompresses every section that it knows, unless that has no
 * contents. So mark the sections that are not needed as SHT_NOBITS.
 */
static void hide_unused_sections(Elf *elf)
{
	Elf_Scn *section = NULL;
	GElf_Shdr header;
	size_t names;

	if (elf_getshdrstrndx(elf, &names))
		return;
	while ((section = elf_nextscn(elf, section))) {
		if (!gelf_getshdr(section, &header) ||
		    !is_unused(elf_strptr(elf, names, header.sh_name)))
			continue;
		header.sh_type = SHT_NOBITS;
		gelf_update_shdr(section, &header);
	}
}

/*
 * Has libdw read the whole of a file's DWARF. A mapping would give SIGBUS, or
 * other bytes, once the file was rewritten.
 */
static bool begin(struct stat_image *image, struct source *source)
{
	bool is_unchanged;

	hide_unused_sections(source->file.elf);
	source->dwarf = dwarf_begin_elf(source->file.elf, DWARF_C_READ, NULL);
	is_unchanged = stat_image_watch(image, &source->file);
	stat_elf_detach(&source->file);
	return source->dwarf && is_unchanged;
}

/*
 * Finds the file that dwz split off, if there is one. Left to itself, libdw
 * would open whatever path the untrusted file gives.
 */
static bool attach_shared(struct stat_image *image, struct stat_dwarf *debug)
{
	struct stat_identity identity;
	const char *name;
	const void *id;
	ssize_t bytes =
		dwelf_dwarf_gnu_debugaltlink(debug->main.dwarf, &name, &id);

	if (bytes <= 0)
		return !bytes && !stat_elf_section(debug->main.file.elf,
						   ".debug_sup", NULL);
	identity = stat_identity_of_id(id, bytes);
	if (stat_find_shared_debug(image, &debug->main.file, name, &identity,
				   &debug->shared.file) ||
	    !begin(image, &debug->shared))
		return false;
	dwarf_setalt(debug->main.dwarf, debug->shared.dwarf);
	return true;
}

static int load(struct stat_image *image)
{
	struct stat_dwarf *debug = calloc(1, sizeof(*debug));
	struct stat_elf file;
	Dwarf_CU *unit = NULL;
	Dwarf_Die die;

	image->dwarf = debug;
	if (!debug)
		return -1;
	stat_image_report_progress(image);
	if (stat_find_image(image, &file))
		return 0;
	if (stat_elf_section(file.elf, ".debug_info", NULL)) {
		debug->main.file = file;
	} else {
		stat_find_debug(image, &file, ".debug_info", &debug->main.file);
		stat_elf_close(&file);
	}
	if (!debug->main.file.elf || !begin(image, &debug->main) ||
	    !attach_shared(image, debug))
		return 0;
	/* Clang leaves out .debug_aranges, so ask the units themselves. */
	while (!dwarf_get_units(debug->main.dwarf, unit, &unit, NULL, NULL,
				&die, NULL))
		if (add_scopes(&debug->unit_scopes, &die, NULL))
			return -1;
	sort_scopes(&debug->unit_scopes);
	return 0;
}

/* Fills calls with the calls inlined at address, the outermost first. */
static size_t find_calls(Dwarf_Die scope, uint64_t address,
			 Dwarf_Die calls[MAX_DEPTH])
{
	size_t count = 0, depth = 0;
	Dwarf_Die die;
	int end = dwarf_child(&scope, &die);

	while (!end && depth < MAX_DEPTH) {
		int tag = dwarf_tag(&die);

		if ((tag != DW_TAG_inlined_subroutine &&
		     tag != DW_TAG_lexical_block) ||
		    dwarf_haspc(&die, address) <= 0) {
			end = dwarf_siblingof(&die, &die);
			continue;
		}
		if (tag == DW_TAG_inlined_subroutine)
			calls[count++] = die;
		scope = die;
		depth++;
		end = dwarf_child(&scope, &die);
	}
	return count;
}

static const char *string_of(Dwarf_Die *die, unsigned int name)
{
	Dwarf_Attribute attribute;

	return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

static const char *symbol_of(Dwarf_Die *call)
{
	static const unsigned int names[] = { DW_AT_linkage_name,
					      DW_AT_MIPS_linkage_name,
					      DW_AT_name };

	for (size_t i = 0; i < STAT_COUNT(names); i++) {
		const char *symbol = string_of(call, names[i]);

		if (symbol && symbol[0])
			return symbol;
	}
	return NULL;
}

/*
 * Whether file already starts with directory. libdw adds the directory itself
 * to the names of the files that lie directly in it.
 */
static bool is_joined(const char *directory, const char *file)
{
	size_t length = strlen(directory);

	return !length ||
	       (!strncmp(file, directory, length) && file[length] == '/');
}

static int set_line(struct stat_image *image, struct pmcstat_frame *frame,
		    Dwarf_Die *unit, const char *file, uint32_t line)
{
	const char *directory = string_of(unit, DW_AT_comp_dir);
	char path[PATH_MAX];

	frame->file = NULL;
	frame->line = file ? line : 0;
	if (!file)
		return 0;
	if (file[0] != '/' && directory && !is_joined(directory, file) &&
	    snprintf(path, sizeof(path), "%s/%s", directory, file) < PATH_MAX)
		file = path;
	frame->file = stat_set_string(&image->catalog->strings, file);
	return frame->file ? 0 : -1;
}

static int set_call_line(struct stat_image *image, struct pmcstat_frame *frame,
			 Dwarf_Die *unit, Dwarf_Die *call)
{
	Dwarf_Word index, line = 0;
	Dwarf_Attribute attribute;
	const char *file = NULL;
	Dwarf_Files *files;

	dwarf_formudata(dwarf_attr(call, DW_AT_call_line, &attribute), &line);
	if (!dwarf_formudata(dwarf_attr(call, DW_AT_call_file, &attribute),
			     &index) &&
	    !dwarf_getsrcfiles(unit, &files, NULL))
		file = dwarf_filesrc(files, index, NULL, NULL);
	return set_line(image, frame, unit, file, line);
}

static int add_frame(struct stat_vector *frames,
		     const struct pmcstat_frame *frame,
		     const struct pmcstat_function *function)
{
	struct pmcstat_frame *added =
		function ? stat_vector_grow(frames, sizeof(*added), 1) : NULL;

	if (!added)
		return -1;
	*added = *frame;
	added->function = function;
	return 0;
}

static const struct unit *unit_get(struct stat_dwarf *debug, Dwarf_Die *die)
{
	Dwarf_Off offset = dwarf_dieoffset(die);
	struct unit *unit = STAT_SET_GET(&debug->units, struct unit, &offset);

	if (unit && !unit->indexed) {
		if (index_functions(unit, die, 0))
			return NULL;
		sort_scopes(&unit->functions);
		unit->indexed = true;
	}
	return unit;
}

/* Adds the inlined frames, and leaves in frame the line of the outermost call. */
static int add_inlined(struct stat_image *image, const struct unit *unit,
		       Dwarf_Die *unit_die, uint64_t address,
		       struct pmcstat_frame *frame, struct stat_vector *frames)
{
	const uint32_t flags = PMCSTAT_FUNCTION_NAMED |
			       PMCSTAT_FUNCTION_INLINED;
	Dwarf_Die function, calls[MAX_DEPTH];

	if (!find_scope(image->dwarf->main.dwarf, &unit->functions, address,
			&function))
		return 0;
	for (size_t i = find_calls(function, address, calls); i--;) {
		const char *symbol = symbol_of(&calls[i]);

		if ((symbol && add_frame(frames, frame,
					 stat_function_get(image, symbol, 0, 0,
							   flags))) ||
		    set_call_line(image, frame, unit_die, &calls[i]))
			return -1;
	}
	return 0;
}

int stat_dwarf_expand(struct stat_image *image, uint64_t address,
		      const struct pmcstat_frame *outer,
		      struct stat_vector *frames)
{
	struct pmcstat_frame frame = *outer;
	Dwarf_Die die;

	if (!image->dwarf && load(image))
		return -1;
	if (find_scope(image->dwarf->main.dwarf, &image->dwarf->unit_scopes,
		       address, &die)) {
		const struct unit *unit = unit_get(image->dwarf, &die);
		Dwarf_Line *line = NULL;
		int number = 0;

		if (!unit)
			return -1;
		if (address >= unit->discarded_end)
			line = dwarf_getsrc_die(&die, address);
		dwarf_lineno(line, &number);
		if (set_line(image, &frame, &die,
			     dwarf_linesrc(line, NULL, NULL), number) ||
		    add_inlined(image, unit, &die, address, &frame, frames))
			return -1;
	}
	return add_frame(frames, &frame, outer->function);
}

void stat_dwarf_free(struct stat_dwarf *debug)
{
	struct unit *unit;

	if (!debug)
		return;
	STAT_FOR_EACH_POINTER(unit, &debug->units.objects)
		stat_vector_free(&unit->functions);
	stat_set_free(&debug->units);
	stat_vector_free(&debug->unit_scopes);
	dwarf_end(debug->main.dwarf);
	dwarf_end(debug->shared.dwarf);
	stat_elf_close(&debug->main.file);
	stat_elf_close(&debug->shared.file);
	free(debug);
}
