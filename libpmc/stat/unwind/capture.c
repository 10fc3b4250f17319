// SPDX-License-Identifier: BSD-2-Clause
/* Puts each capture together from its records, which all come from one CPU. */
#include "capture.h"

#include <stdlib.h>
#include <string.h>

/* A task's capture can be interrupted by a softirq's, an IRQ's and an NMI's. */
#define NESTING 4

/* A contiguous part of the captured stack. */
struct piece {
	uint64_t address;
	size_t bytes;
	size_t at; /* Its offset in the capture's bytes. */
};

struct cpu {
	uint32_t id;
	struct stat_capture captures[NESTING];
};

static struct cpu *cpu_get(struct stat_hashmap *cpus, uint32_t id)
{
	struct cpu *cpu = STAT_HASHMAP_FIND(cpus, &id);

	if (!cpu && (cpu = calloc(1, sizeof(*cpu)))) {
		cpu->id = id;
		if (!STAT_HASHMAP_ADD(cpus, &cpu->id, cpu))
			return cpu;
		free(cpu);
		return NULL;
	}
	return cpu;
}

static struct stat_capture *find(struct stat_hashmap *cpus,
				 const struct hwpmc_record *record,
				 uint16_t number)
{
	struct cpu *cpu = STAT_HASHMAP_FIND(cpus, &record->cpu);

	for (size_t i = 0; cpu && number && i < NESTING; i++)
		if (cpu->captures[i].number == number &&
		    cpu->captures[i].time_ns == record->time_ns)
			return &cpu->captures[i];
	return NULL;
}

/*
 * If no slot is free, the oldest capture has lost its sample and is replaced.
 */
static struct stat_capture *find_room(struct cpu *cpu)
{
	struct stat_capture *room = cpu->captures;

	for (size_t i = 1; room->number && i < NESTING; i++)
		if (!cpu->captures[i].number ||
		    cpu->captures[i].time_ns < room->time_ns)
			room = &cpu->captures[i];
	return room;
}

static int add_registers(struct stat_hashmap *cpus,
			 const struct hwpmc_record_registers *registers)
{
	struct cpu *cpu = cpu_get(cpus, registers->record.cpu);
	struct stat_capture *capture;

	if (!cpu)
		return -1;
	capture = find_room(cpu);
	capture->number = registers->capture;
	capture->machine = registers->machine;
	capture->time_ns = registers->record.time_ns;
	capture->state = registers->state;
	capture->pieces.count = capture->bytes.count = 0;
	return 0;
}

static int add_stack(struct stat_hashmap *cpus,
		     const struct hwpmc_record_stack *stack)
{
	struct stat_capture *capture =
		find(cpus, &stack->record, stack->capture);
	struct piece *last;
	char *room;

	if (!capture || !stack->data_bytes ||
	    (uint64_t)stack->data_offset + stack->data_bytes >
		    HWPMC_RECORD_LENGTH(stack->record.header))
		return 0;
	last = capture->pieces.count ? (struct piece *)capture->pieces.items +
					       capture->pieces.count - 1 :
				       NULL;
	if (!last || last->address + last->bytes != stack->address) {
		last = stat_vector_grow(&capture->pieces, sizeof(*last), 1);
		if (!last)
			return -1;
		last->address = stack->address;
		last->at = capture->bytes.count;
	}
	room = stat_vector_grow(&capture->bytes, 1, stack->data_bytes);
	if (!room)
		return -1;
	memcpy(room, (const char *)stack + stack->data_offset,
	       stack->data_bytes);
	last->bytes += stack->data_bytes;
	return 0;
}

int stat_captures_add(struct stat_hashmap *cpus,
		      const struct hwpmc_record *record)
{
	size_t bytes = HWPMC_RECORD_LENGTH(record->header);

	if (HWPMC_RECORD_TYPE(record->header) == HWPMC_RECORD_REGISTERS)
		return bytes < sizeof(struct hwpmc_record_registers) ?
			       0 :
			       add_registers(cpus, (const void *)record);
	return bytes < sizeof(struct hwpmc_record_stack) ?
		       0 :
		       add_stack(cpus, (const void *)record);
}

const struct stat_capture *stat_captures_take(
	struct stat_hashmap *cpus, const struct hwpmc_record_sample *sample)
{
	struct stat_capture *capture =
		find(cpus, &sample->record, sample->capture);

	if (capture)
		capture->number = 0;
	return capture;
}

bool stat_capture_read(const struct stat_capture *capture, uint64_t address,
		       void *word)
{
	STAT_FOR_EACH(const struct piece, piece, &capture->pieces) {
		uint64_t at = address - piece->address;

		if (at < piece->bytes &&
		    piece->bytes - at >= sizeof(uint64_t)) {
			memcpy(word,
			       (const char *)capture->bytes.items + piece->at +
				       at,
			       sizeof(uint64_t));
			return true;
		}
	}
	return false;
}

void stat_captures_free(struct stat_hashmap *cpus)
{
	struct cpu *cpu;

	STAT_HASHMAP_FOR_EACH(cpu, cpus) {
		for (size_t i = 0; i < NESTING; i++) {
			stat_vector_free(&cpu->captures[i].pieces);
			stat_vector_free(&cpu->captures[i].bytes);
		}
		free(cpu);
	}
	stat_hashmap_free(cpus);
}
