// SPDX-License-Identifier: BSD-2-Clause
/* Formats the lines of pmcstat -m and -a, which list every sample. */
#include <inttypes.h>
#include <string.h>

#include "common/text.h"
#include "resolve.h"

void resolve_leaf(FILE *out, const struct pmcstat_stack *sample)
{
	const struct pmcstat_function *function = sample->frames[0]->function;

	for (uint32_t i = 1; i < sample->nr_frames &&
			     function->flags & PMCSTAT_FUNCTION_INLINED;
	     i++)
		function = sample->frames[i]->function;
	if (!(function->flags & PMCSTAT_FUNCTION_NAMED))
		return;
	/* Scripts split these lines at blanks, so the name is not demangled. */
	fprintf(out, "0x%" PRIx64 " ", sample->pcs[0]);
	text_put(out, function->symbol);
	fprintf(out, " 0x%" PRIx64 " 0x%" PRIx64 "\n", function->start,
		function->end);
}

void resolve_frames(FILE *out, const struct pmcstat_stack *sample)
{
	for (uint32_t i = 0; i < sample->nr_frames; i++) {
		const struct pmcstat_frame *frame = sample->frames[i];
		bool named = frame->function->flags & PMCSTAT_FUNCTION_NAMED;

		fprintf(out, "0x%" PRIx64 " ", sample->pcs[i]);
		text_put(out, named ? frame->function->name : "<unknown>");
		putc(' ', out);
		text_put(out, frame->file ? basename(frame->file) : "??");
		fprintf(out, ":%u\n", frame->line);
	}
	fputs("--\n", out);
}
