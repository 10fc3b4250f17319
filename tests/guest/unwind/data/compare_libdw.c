// SPDX-License-Identifier: BSD-2-Clause
/*
 * usage: compare_libdw EVENT PERIOD FLOOR COMMAND...
 * Compares the stacks of a command's samples with libdwfl's.
 *
 * The command runs with the library FLOOR preloaded, whose table is kept from
 * the module, so each sample has both the module's frames and a capture. The
 * output is four counts: the samples; those that the unwinder finished as
 * libdwfl does; those that the module walked down to FLOOR; and those of the
 * last that have libdwfl's frames.
 */
#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "check.h"
#include "libpmc/stat/stream/source.h"
#include "libpmc/stat/symbols/elffile.h"
#include "libpmc/stat/unwind/capture.h"
#include "libpmc/stat/unwind/unwinder.h"

#define DWARF_RBX 3
#define DWARF_RSP 7

struct chain {
	size_t count;
	uint64_t pcs[HWPMC_DEPTH_MAX];
	bool is_exact[HWPMC_DEPTH_MAX];
};

/* Every record is kept. Each sample is followed by its finished form. */
static struct stat_vector kept;
static struct hwpmc_record_map floor_map;
static const struct stat_capture *capture;
static long nr_samples, nr_agreed, nr_walked, nr_walked_agreed;

int __real_ioctl(int fd, unsigned long request, void *argument);
int __wrap_ioctl(int fd, unsigned long request, void *argument);

int __wrap_ioctl(int fd, unsigned long request, void *argument)
{
	if (request == HWPMC_IOC_UNWIND_TABLE &&
	    ((struct hwpmc_unwind_table *)argument)->file.inode ==
		    floor_map.inode &&
	    floor_map.inode)
		return 0;
	return __real_ioctl(fd, request, argument);
}

static void keep(const struct hwpmc_record *record)
{
	size_t bytes = HWPMC_RECORD_LENGTH(record->header);
	void **copy = stat_vector_grow(&kept, sizeof(*copy), 1);

	CHECK(copy && (*copy = malloc(bytes)));
	memcpy(*copy, record, bytes);
}

static void see(struct stat_ring_source *source,
		const struct hwpmc_record *record, const char *floor)
{
	const struct hwpmc_record_map *map = (const void *)record;
	unsigned int type = HWPMC_RECORD_TYPE(record->header);

	/*
	 * The records before the exec describe this program, not the command.
	 */
	if (type == HWPMC_RECORD_EXEC)
		kept.count = 0;
	if (type == HWPMC_RECORD_MAP &&
	    !strcmp(basename(pmclog_text_of(map, map->path_offset)),
		    basename(floor)))
		floor_map = *map;
	keep(record);
	record = stat_ring_source_push(source, record);
	if (type == HWPMC_RECORD_SAMPLE)
		keep(record);
}

static pid_t start_stopped(const char *floor, char **argv)
{
	pid_t child = fork();

	CHECK_OK(child);
	if (!child) {
		setenv("LD_PRELOAD", floor, 1);
		dup2(STDERR_FILENO, STDOUT_FILENO);
		raise(SIGSTOP);
		CHECK_OK(execvp(argv[0], argv));
	}
	CHECK_OK(waitpid(child, NULL, WUNTRACED));
	return child;
}

static void record_command(char **argv)
{
	struct pmc_rings_options options = { .size = sizeof(options),
					     .ring_bytes = 32 << 20,
					     .flags = PMC_RINGS_F_UNWIND };
	pid_t child = start_stopped(argv[3], argv + 4), ended = 0;
	struct stat_pipeline pipeline = { 0 };
	struct stat_ring_source source;
	struct pmc_rings *rings;
	int status = 0;
	pmc_id_t id;

	CHECK_OK(pmc_init());
	CHECK((rings = pmc_rings_open(&options)));
	stat_pipeline_init(&pipeline);
	CHECK(stat_unwinder_append(&pipeline));
	stat_ring_source_connect(&source, &pipeline, rings,
				 pmc_rings_depth(rings));
	CHECK_OK(pmc_allocate(argv[1], PMC_MODE_TS, PMC_F_CALLCHAIN,
			      PMC_CPU_ANY, &id, atol(argv[2])));
	CHECK_OK(pmc_attach(id, child));
	CHECK_OK(pmc_start(id));
	kill(child, SIGCONT);
	while (!ended) {
		struct pollfd ready = { pmc_rings_fd(rings), POLLIN, 0 };
		const struct hwpmc_record *record;

		poll(&ready, 1, stat_pipeline_work(&pipeline) ? 0 : 100);
		ended = waitpid(child, &status, WNOHANG);
		while ((record = pmc_rings_next(rings)))
			see(&source, record, argv[3]);
	}
	CHECK_EQUAL(status, 0);
}

static pid_t next_thread(Dwfl *dwfl, void *context, void **thread)
{
	(void)dwfl, (void)context;
	if (*thread)
		return 0;
	*thread = &capture;
	return 1;
}

static bool read_memory(Dwfl *dwfl, Dwarf_Addr address, Dwarf_Word *word,
			void *context)
{
	(void)dwfl, (void)context;
	return stat_capture_read(capture, address, word);
}

static bool set_registers(Dwfl_Thread *thread, void *context)
{
	Dwarf_Word regs[17];

	(void)context;
	memcpy(regs, capture->state.regs, sizeof(regs));
	regs[16] = capture->state.pc;
	return dwfl_thread_state_registers(thread, 0, 17, regs);
}

static int add_frame(Dwfl_Frame *frame, void *context)
{
	struct chain *chain = context;
	size_t at = chain->count;

	if (at == HWPMC_DEPTH_MAX ||
	    !dwfl_frame_pc(frame, &chain->pcs[at], &chain->is_exact[at]))
		return DWARF_CB_ABORT;
	/*
	 * A signal's trampoline and the code that it interrupted are both
	 * exact. Samples give the second as its address plus one.
	 */
	if (at > 1 && !chain->is_exact[at] && chain->is_exact[at - 1])
		chain->pcs[at - 1]++;
	chain->count++;
	return DWARF_CB_OK;
}

static int no_debug_file(Dwfl_Module *module, void **data, const char *name,
			 Dwarf_Addr base, const char *file, const char *link,
			 GElf_Word crc, char **found)
{
	(void)module, (void)data, (void)name, (void)base;
	(void)file, (void)link, (void)crc, (void)found;
	return -1;
}

static void report_mapping(Dwfl *dwfl, const struct hwpmc_record_map *map)
{
	const char *path = pmclog_text_of(map, map->path_offset);
	struct stat_elf file;
	GElf_Phdr segment;

	if (map->image == HWPMC_IMAGE_VDSO ? stat_elf_open_vdso(&file) :
					     stat_elf_open(&file, "%s", path))
		return;
	for (int i = 0; gelf_getphdr(file.elf, i, &segment); i++)
		if (segment.p_type == PT_LOAD && segment.p_flags & PF_X)
			dwfl_report_elf(dwfl, path, path, dup(file.fd),
					map->start - (segment.p_vaddr & -4096),
					true);
	stat_elf_close(&file);
}

static Dwfl *open_dwfl(void)
{
	static const Dwfl_Callbacks files = { .find_debuginfo = no_debug_file };
	static const Dwfl_Thread_Callbacks threads = {
		.next_thread = next_thread,
		.memory_read = read_memory,
		.set_initial_registers = set_registers,
	};
	const struct hwpmc_record *record;
	Dwfl *dwfl = dwfl_begin(&files);

	STAT_FOR_EACH_POINTER(record, &kept)
	if (HWPMC_RECORD_TYPE(record->header) == HWPMC_RECORD_MAP)
		report_mapping(dwfl, (const void *)record);
	CHECK(!dwfl_report_end(dwfl, NULL, NULL));
	CHECK(dwfl_attach_state(dwfl, NULL, 1, &threads, NULL));
	return dwfl;
}

static bool begins(const struct chain *chain,
		   const struct hwpmc_record_sample *sample)
{
	return sample->nr_user <= chain->count &&
	       !memcmp(chain->pcs, pmclog_frames_of(sample) + sample->nr_kernel,
		       sample->nr_user * sizeof(uint64_t));
}

/*
 * Returns the register that the CFA is computed from, or -1 if there is no CFI.
 */
static int frame_base(Dwfl *dwfl, uint64_t pc)
{
	Dwfl_Module *module = dwfl_addrmodule(dwfl, pc);
	Dwarf_Frame *frame;
	Dwarf_Addr bias;
	Dwarf_CFI *cfi = dwfl_module_eh_cfi(module, &bias);
	int base = DWARF_RSP;
	size_t nr_ops;
	Dwarf_Op *ops;

	if (!cfi || dwarf_cfi_addrframe(cfi, pc - bias, &frame))
		return -1;
	if (!dwarf_frame_cfa(frame, &ops, &nr_ops) && nr_ops &&
	    ops->atom == DW_OP_bregx)
		base = ops->number;
	free(frame);
	return base;
}

/*
 * libdwfl forgets %rbx in a function that has not saved it, and then cannot get
 * past the dynamic linker's resolver, whose frame is found from %rbx.
 */
static bool lost_rbx(Dwfl *dwfl, const struct chain *chain,
		     const struct hwpmc_record_sample *sample)
{
	const uint64_t *pcs = pmclog_frames_of(sample) + sample->nr_kernel;

	return chain->count == 2 && sample->nr_user > 2 &&
	       !memcmp(chain->pcs, pcs, 2 * sizeof(*pcs)) &&
	       frame_base(dwfl, pcs[1] - 1) == DWARF_RBX;
}

static void compare(Dwfl *dwfl, const struct hwpmc_record_sample *given,
		    const struct hwpmc_record_sample *finished)
{
	const uint64_t *pcs = pmclog_frames_of(finished) + finished->nr_kernel;
	Dwfl_Module *module = dwfl_addrmodule(dwfl, pcs[0]);
	static struct chain chain;

	chain.count = 0;
	dwfl_getthread_frames(dwfl, 1, add_frame, &chain);
	/*
	 * Without CFI, as in _init and in the midst of clone, libdwfl guesses.
	 * There is nothing to compare with, but ours must still be whole.
	 */
	if (module && !(finished->flags & HWPMC_SAMPLE_BROKEN) &&
	    (frame_base(dwfl, pcs[0]) < 0 || lost_rbx(dwfl, &chain, finished)))
		return;
	nr_samples++;
	if (begins(&chain, finished) && chain.count == finished->nr_user)
		nr_agreed++;
	else
		fprintf(stderr, "in %s at %#lx: %u frames, libdwfl has %zu\n",
			dwfl_module_info(module, NULL, NULL, NULL, NULL, NULL, NULL, NULL) ?:
				"?",
			pcs[0], finished->nr_user, chain.count);
	if (given->nr_user < finished->nr_user &&
	    pcs[given->nr_user] - floor_map.start < floor_map.length) {
		nr_walked++;
		nr_walked_agreed += begins(&chain, given);
	}
}

int main(int argc, char **argv)
{
	const struct hwpmc_record *record;
	struct stat_hashmap captures = { 0 };
	Dwfl *dwfl;

	CHECK(argc > 4);
	record_command(argv);
	dwfl = open_dwfl();
	STAT_FOR_EACH_POINTER(record, &kept)
	{
		const struct hwpmc_record_sample *sample = (const void *)record;

		if (stat_is_capture(record))
			CHECK_OK(stat_captures_add(&captures, record));
		if (HWPMC_RECORD_TYPE(record->header) != HWPMC_RECORD_SAMPLE)
			continue;
		capture = stat_captures_take(&captures, sample);
		record_at++;
		if (capture)
			compare(dwfl, sample,
				stat_vector_pointer(&kept, record_at));
	}
	printf("%ld %ld %ld %ld\n", nr_samples, nr_agreed, nr_walked,
	       nr_walked_agreed);
	return 0;
}
