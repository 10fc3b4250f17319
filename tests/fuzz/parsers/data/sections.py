# SPDX-License-Identifier: BSD-2-Clause
"""Writes a log whose samples have sections, in the full form, to standard output."""

import struct
import sys

INITIALIZE, SAMPLE = 3, 33
SAMPLE_USER, SAMPLE_SECTIONS = 1 << 0, 1 << 11


def record(kind: int, time_ns: int, body: bytes) -> bytes:
    header = 0xEE << 24 | kind << 16 | 16 + len(body)
    return struct.pack("<IIQ", header, 0, time_ns) + body


def section(kind: int, data: bytes) -> bytes:
    return struct.pack("<II", kind, len(data)) + data + bytes(-len(data) % 8)


def sample(time_ns: int, *sections: bytes) -> bytes:
    flags = SAMPLE_USER | SAMPLE_SECTIONS
    fields = struct.pack("<IiiIQHHHH", 1, 100, 100, flags, 1000, 48, 0, 2, 0)
    frames = struct.pack("<QQ", 0x401000 + time_ns, 0x402000)
    return record(SAMPLE, time_ns, fields + frames + b"".join(sections))


sys.stdout.buffer.write(
    record(INITIALIZE, 0, struct.pack("<IIQqq64s", 0x4C010000, 0, 10**9, 0, 0, b""))
    + sample(1, section(1, b"odd"))
    + sample(2)
    + sample(3, section(2, b""), section(0xFFFFFFFF, bytes(range(16))))
)
