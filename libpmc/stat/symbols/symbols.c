// SPDX-License-Identifier: BSD-2-Clause
/*
 * Builds an image's table of functions from its symbols, its .eh_frame and its
 * PLT, and looks addresses up in it.
 */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "../base/range.h"
#include "../base/text.h"
#include "spans.h"

/* A look-up steps back over at most this many functions nested in another. */
#define MAX_NESTED 16

struct stat_symbols {
	struct stat_elf file; /* The spans' names point into file and debug. */
	struct stat_elf debug;
	struct stat_vector functions;
	struct stat_vector stubs;
	bool full; /* There is a .symtab. */
};

int stat_spans_add(struct stat_vector *spans, struct stat_span span)
{
	struct stat_span *added;

	if (span.start >= span.end)
		return 0;
	added = stat_vector_grow(spans, sizeof(span), 1);
	if (!added)
		return -1;
	*added = span;
	return 0;
}

size_t stat_spans_count_to(const struct stat_vector *spans, uint64_t address)
{
	const struct stat_span *all = spans->items;
	size_t low = 0, high = spans->count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (all[middle].start <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

struct stat_span *stat_spans_find(const struct stat_vector *spans,
				  uint64_t address)
{
	struct stat_span *all = spans->items;
	size_t low = stat_spans_count_to(spans, address);

	for (size_t back = 1; back <= MIN(low, MAX_NESTED); back++)
		if (address < all[low - back].end)
			return &all[low - back];
	return NULL;
}

/*
 * Ranks the aliases of an address, so that the name a programmer would write
 * comes first: one with a size, global, with few underscores, and short.
 */
static uint32_t rank_of(const GElf_Sym *symbol, const char *name)
{
	uint32_t underscores = MIN(strspn(name, "_"), 3);
	bool local = GELF_ST_BIND(symbol->st_info) == STB_LOCAL;

	return !symbol->st_size << 24 | local << 20 | underscores << 16 |
	       strnlen(name, UINT8_MAX);
}

static int add_symbol(struct stat_vector *spans, Elf *elf,
		      const GElf_Sym *symbol, const char *name, bool full)
{
	int type = GELF_ST_TYPE(symbol->st_info);
	GElf_Shdr section;
	uint64_t end;

	if ((type != STT_FUNC && type != STT_GNU_IFUNC && type != STT_NOTYPE) ||
	    symbol->st_shndx == SHN_UNDEF || !name || !name[0] ||
	    (type == STT_NOTYPE && (name[0] == '$' || name[0] == '.')))
		return 0;
	if (!gelf_getshdr(elf_getscn(elf, symbol->st_shndx), &section) ||
	    !(section.sh_flags & SHF_EXECINSTR))
		return 0;
	/*
	 * A symbol without a size reaches to the next symbol. That is safe only
	 * in .symtab, since .dynsym may lack the next one.
	 */
	if (symbol->st_size || !full)
		end = stat_range_end(symbol->st_value, MAX(symbol->st_size, 1));
	else
		end = stat_range_end(section.sh_addr, section.sh_size);
	return stat_spans_add(spans, (struct stat_span){
					     .start = symbol->st_value,
					     .end = end,
					     .name = name,
					     .rank = rank_of(symbol, name),
					     .sizeless = !symbol->st_size,
				     });
}

static int add_table(struct stat_vector *spans, Elf *elf, const char *name)
{
	GElf_Shdr header;
	Elf_Scn *section = stat_elf_section(elf, name, &header);
	Elf_Data *data = section ? elf_getdata(section, NULL) : NULL;
	GElf_Sym symbol;

	for (int i = 1; data && gelf_getsym(data, i, &symbol); i++)
		if (add_symbol(spans, elf, &symbol,
			       elf_strptr(elf, header.sh_link, symbol.st_name),
			       header.sh_type == SHT_SYMTAB))
			return -1;
	return 0;
}

static int compare_spans(const void *left, const void *right)
{
	const struct stat_span *a = left, *b = right;

	if (a->start != b->start)
		return STAT_ORDER(a->start, b->start);
	if (a->rank != b->rank || !a->name || !b->name)
		return STAT_ORDER(a->rank, b->rank);
	return strcmp(a->name, b->name);
}

/*
 * Sorts the spans, keeps the best at each address, and ends each sizeless one
 * where the next starts. A sizeless or unnamed span inside a named function is
 * dropped.
 */
static void sort_spans(struct stat_vector *spans)
{
	struct stat_span *all = spans->items, *last = NULL;
	uint64_t named_until = 0;
	size_t kept = 0;

	stat_vector_sort(spans, sizeof(*all), compare_spans);
	for (size_t i = 0; i < spans->count; i++) {
		struct stat_span span = all[i];

		if (last && last->start == span.start) {
			if (last->sizeless && !span.sizeless) {
				last->end = span.end;
				last->sizeless = false;
			}
			continue;
		}
		if (last && last->sizeless)
			last->end = MIN(last->end, span.start);
		else if (last && last->name)
			named_until = MAX(named_until, last->end);
		if ((span.sizeless || !span.name) && span.start < named_until)
			continue;
		last = &all[kept++];
		*last = span;
	}
	spans->count = kept;
}

static int read_symbols(struct stat_image *image, struct stat_symbols *symbols)
{
	struct stat_vector *functions = &symbols->functions;
	Elf *elf = symbols->file.elf, *full = elf;

	if (!stat_elf_section(elf, ".symtab", NULL)) {
		stat_find_debug(image, &symbols->file, ".symtab",
				&symbols->debug);
		full = symbols->debug.elf;
	}
	symbols->full = full;
	if (add_table(functions, full, ".symtab") ||
	    add_table(functions, elf, ".dynsym") ||
	    stat_spans_from_eh_frame(functions, elf))
		return -1;
	sort_spans(functions);
	if (!strcmp(image->key.path, STAT_VDSO_PATH))
		stat_spans_follow_jumps(functions, elf);
	if (stat_spans_from_plt(&symbols->stubs, elf, functions))
		return -1;
	sort_spans(&symbols->stubs);
	return 0;
}

static int load(struct stat_image *image)
{
	struct stat_symbols *symbols = calloc(1, sizeof(*symbols));
	int result = 0;

	if (!symbols)
		return -1;
	stat_image_report_progress(image);
	if (!stat_find_image(image, &symbols->file))
		result = read_symbols(image, symbols);
	if (!stat_image_watch(image, &symbols->file) ||
	    !stat_image_watch(image, &symbols->debug)) {
		stat_vector_free(&symbols->functions);
		stat_vector_free(&symbols->stubs);
		symbols->full = false;
	}
	stat_elf_detach(&symbols->file);
	stat_elf_detach(&symbols->debug);
	if (result)
		stat_symbols_free(symbols);
	else
		image->symbols = symbols;
	return result;
}

int stat_symbols_find(struct stat_image *image, uint64_t address,
		      const struct pmcstat_function **function)
{
	char name[STAT_NAME_BYTES];
	const struct stat_span *stub, *span;

	*function = NULL;
	if (!image->symbols && load(image))
		return -1;
	stub = stat_spans_find(&image->symbols->stubs, address);
	span = stub ? stub :
		      stat_spans_find(&image->symbols->functions, address);
	if (!span)
		return 0;
	name[0] = '\0';
	/* A symbol's version follows an '@'. */
	if (span->name)
		snprintf(name, sizeof(name), "%.*s%s",
			 (int)strcspn(span->name + 1, "@") + 1, span->name,
			 stub ? "@plt" : "");
	*function = stat_function_get(image, name, span->start, span->end,
				      span->name ? PMCSTAT_FUNCTION_NAMED : 0);
	return *function ? 0 : -1;
}

bool stat_symbols_are_full(const struct stat_symbols *symbols)
{
	return symbols && symbols->full;
}

void stat_symbols_free(struct stat_symbols *symbols)
{
	if (!symbols)
		return;
	stat_elf_close(&symbols->file);
	stat_elf_close(&symbols->debug);
	stat_vector_free(&symbols->functions);
	stat_vector_free(&symbols->stubs);
	free(symbols);
}
