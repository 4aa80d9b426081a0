"""The frame of a pack, written from docs/packs.md alone, so that tests can split and forge packs."""

import ctypes
import struct
import zlib
from dataclasses import dataclass, replace

START, END = b"\x89RSPACK\n", b"RSPACK.\n"
HEAD = struct.Struct("<HHIQQI")
TRAILER = struct.Struct("<QI8s")
HEADER_SIZE = 16

zstd = ctypes.CDLL("libzstd.so.1")
for function in zstd.ZSTD_decompress, zstd.ZSTD_findFrameCompressedSize:
    function.restype = ctypes.c_size_t


def code(number):
    """An unsigned LEB128."""
    return bytes([number]) if number < 0x80 else bytes([number & 0x7F | 0x80]) + code(number >> 7)


def signed(number):
    return code(((number << 1 ^ number >> 63) + 1) % 2**64)


def take_code(data, at):
    number = shift = 0
    while True:
        number |= (data[at] & 0x7F) << shift
        at, shift = at + 1, shift + 7
        if data[at - 1] < 0x80:
            return number, at


def decompress(stored, size):
    plain = ctypes.create_string_buffer(size)
    frame = zstd.ZSTD_findFrameCompressedSize(stored, ctypes.c_size_t(len(stored)))
    assert zstd.ZSTD_decompress(plain, ctypes.c_size_t(size), stored, ctypes.c_size_t(frame)) == size
    return plain.raw


@dataclass(frozen=True)
class Record:
    kind: int
    path: bytes
    data_bytes: int
    body: bytes
    version: int = 1

    def head(self):
        fields = self.version, self.kind, len(self.path), len(self.body), self.data_bytes
        return HEAD.pack(*fields, zlib.crc32(self.body)) + self.path

    def sections(self):
        at, sections = 0, []
        while at < len(self.body):
            size, at = take_code(self.body, at)
            stored_size, at = take_code(self.body, at)
            stored, at = self.body[at : at + stored_size], at + stored_size
            sections.append(stored if size == stored_size else decompress(stored, size))
        return sections

    def with_sections(self, sections):
        return replace(self, body=b"".join(2 * code(len(plain)) + plain for plain in sections))


def join(records, version=1):
    header = START + struct.pack("<I", version)
    checksum = zlib.crc32(header + b"".join(record.head() for record in records))
    middle = b"".join(record.head() + record.body for record in records)
    return header + struct.pack("<I", zlib.crc32(header)) + middle + TRAILER.pack(len(records), checksum, END)


def split(pack):
    at, records = HEADER_SIZE, []
    while at < len(pack) - TRAILER.size:
        version, kind, path_size, body_size, data_bytes, _ = HEAD.unpack_from(pack, at)
        body_at = at + HEAD.size + path_size
        path, at = pack[at + HEAD.size : body_at], body_at + body_size
        records.append(Record(kind, path, data_bytes, pack[body_at:at], version))
    return records
