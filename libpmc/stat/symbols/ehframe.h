/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The entries of .eh_frame and .debug_frame, which hold call frame information
 * (CFI). An FDE describes one function, and a CIE holds what several FDEs
 * share.
 */
#ifndef STAT_EHFRAME_H
#define STAT_EHFRAME_H

#include <elfutils/libdw.h>

#include "../../cursor.h"
#include "elffile.h"

/* One of those sections. Its bytes belong to libelf. All zero means empty. */
struct stat_cfi_section {
	Elf_Data data;
	uint64_t address;
	const unsigned char *ident;
	bool is_eh;
	bool is_unbounded; /* No section header says where it ends. */
};

/* A function's entry. */
struct stat_fde {
	uint64_t start;
	uint64_t end;
	uint64_t offset; /* in the section */
	uint64_t cie_offset;
	Dwarf_CIE cie;
	uint8_t encoding; /* of addresses */
	struct pmc_cursor instructions;
};

/* A missing section is left empty. One that cannot be read is a failure. */
int stat_eh_frame_read(struct stat_cfi_section *section, Elf *elf);
int stat_debug_frame_read(struct stat_cfi_section *section,
			  const struct stat_elf *file);

/* Finds the first usable entry from *offset on, and moves *offset past it. */
bool stat_fde_next(const struct stat_cfi_section *section, uint64_t *offset,
		   struct stat_fde *fde);

/* Reads an address from the section's bytes. encoding is a DW_EH_PE_*. */
uint64_t stat_cfi_address(const struct stat_cfi_section *section,
			  struct pmc_cursor *in, uint8_t encoding);

#endif /* STAT_EHFRAME_H */
