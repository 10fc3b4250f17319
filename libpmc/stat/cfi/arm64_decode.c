// SPDX-License-Identifier: BSD-2-Clause
/*
 * Decodes the A64 instructions that matter to unwinding. The code follows the
 * groups of "A64 Instruction Set Encoding" in the Arm manual.
 */
#include "arm64_decode.h"

#define LR 30
#define SP 31

static uint32_t field(uint32_t word, unsigned int low, unsigned int bits)
{
	return word >> low & ((1U << bits) - 1);
}

static int64_t signed_field(uint32_t word, unsigned int low, unsigned int bits)
{
	int64_t sign = 1 << (bits - 1);

	return (field(word, low, bits) ^ sign) - sign;
}

static void decode_flow(struct stat_a64_instruction *it, uint32_t word)
{
	uint32_t reg = field(word, 5, 5);

	it->writes = 0;
	if ((word & 0x7c000000) == 0x14000000) {
		it->flow = word >> 31 ? STAT_A64_CALL : STAT_A64_JUMP;
		it->distance = signed_field(word, 0, 26) * STAT_A64_BYTES;
	} else if ((word & 0x7c000000) == 0x34000000 || word >> 24 == 0x54) {
		bool tests_bit = field(word, 25, 1);

		it->flow = STAT_A64_BRANCH;
		it->distance = signed_field(word, 5, tests_bit ? 14 : 19) *
			       STAT_A64_BYTES;
	} else if ((word & 0xfeff0000) == 0xd63f0000) {
		it->flow = STAT_A64_CALL;
	} else if (word == 0xd65f03c0 || (word | 0x400) == 0xd65f0fff ||
		   ((word & 0xfeff0000) == 0xd61f0000 && reg / 2 == 8)) {
		it->flow = STAT_A64_LEAVE;
	} else if ((word & 0xffe0001f) == 0xd4200000) {
		it->flow = STAT_A64_TRAP;
	} else if (word >> 22 == 0x354) {
		/*
		 * Hints, barriers and system registers. Signing x30 does not
		 * count as a write, since the walker strips the signature.
		 */
		it->writes = field(word, 21, 1) << field(word, 0, 5);
	} else if (word != STAT_A64_SVC) {
		it->flow = STAT_A64_UNKNOWN;
	}
	if (it->flow == STAT_A64_CALL)
		it->writes = 1U << LR;
}

static void decode_arithmetic(struct stat_a64_instruction *it, uint32_t word)
{
	bool sets_flags = field(word, 29, 1);
	int64_t amount = field(word, 10, 12) << 12 * field(word, 22, 1);

	if (field(word, 0, 5) != SP)
		return;
	/*
	 * In the instructions not matched here, register 31 is the zero
	 * register.
	 */
	if ((word & 0xbf8003e0) == 0x910003e0)
		it->sp_change = field(word, 30, 1) ? -amount : amount;
	else if (((word & 0x1f000000) == 0x11000000 && !sets_flags) ||
		 ((word & 0x1f200000) == 0x0b200000 && !sets_flags) ||
		 ((word & 0x1f800000) == 0x12000000 && field(word, 29, 2) != 3))
		it->flow = STAT_A64_UNKNOWN;
}

/*
 * Applies a load's or store's addressing. mode is 1 for post-index and 3 for
 * pre-index; the other modes leave the base register alone.
 */
static void address(struct stat_a64_instruction *it, uint32_t word,
		    uint32_t mode, int64_t offset)
{
	uint32_t base = field(word, 5, 5);

	it->at = mode == 1 ? 0 : offset;
	if (base != SP) {
		it->moved[0] = it->moved[1] = STAT_A64_NO_REGISTER;
		it->writes |= (mode & 1) << base;
	} else if (mode & 1) {
		it->sp_change = offset;
	}
}

static void decode_pair(struct stat_a64_instruction *it, uint32_t word)
{
	uint32_t size = field(word, 30, 2), second = field(word, 10, 5);
	bool is_vector = field(word, 26, 1);

	it->loads = field(word, 22, 1);
	it->writes = it->loads && !is_vector ? it->writes | 1U << second : 0;
	if (size == 2 && !is_vector) {
		it->moved[0] = field(word, 0, 5);
		it->moved[1] = second;
	} else if (size == 1 && !is_vector && !it->loads) {
		it->flow = STAT_A64_UNKNOWN;
	}
	address(it, word, field(word, 23, 2),
		signed_field(word, 15, 7) *
			(4 << (is_vector ? size : size / 2)));
}

static void decode_single(struct stat_a64_instruction *it, uint32_t word)
{
	it->loads = field(word, 22, 2);
	if (!it->loads || field(word, 26, 1))
		it->writes = 0;
	if ((word & 0xc4800000) == 0xc0000000)
		it->moved[0] = field(word, 0, 5);
	if (field(word, 24, 1))
		address(it, word, 0, (int64_t)field(word, 10, 12) * 8);
	else
		address(it, word, field(word, 10, 2),
			signed_field(word, 12, 9));
}

static void decode_memory(struct stat_a64_instruction *it, uint32_t word)
{
	if ((word & 0x3a000000) == 0x28000000)
		decode_pair(it, word);
	else if ((word & 0x3b000000) == 0x39000000 ||
		 (word & 0x3b200000) == 0x38000000)
		decode_single(it, word);
	else if ((word & 0xbe8003e0) == 0x0c8003e0)
		it->flow = STAT_A64_UNKNOWN; /* a vector access that moves sp */
	else if ((word & 0xbe000000) == 0x0c000000)
		it->writes = field(word, 23, 1) << field(word, 5, 5);
}

struct stat_a64_instruction stat_a64_decode(uint32_t word)
{
	struct stat_a64_instruction it = {
		.flow = STAT_A64_PLAIN,
		.writes = 1U << field(word, 0, 5),
		.moved = { STAT_A64_NO_REGISTER, STAT_A64_NO_REGISTER },
	};
	uint32_t group = field(word, 25, 4);

	if (group / 2 == 5)
		decode_flow(&it, word);
	else if (group / 2 == 4 || group % 8 == 5)
		decode_arithmetic(&it, word);
	else if ((group & 5) == 4)
		decode_memory(&it, word);
	else if (group % 8 != 7)
		it.flow = word >> 16 ? STAT_A64_UNKNOWN : STAT_A64_TRAP;
	return it;
}
