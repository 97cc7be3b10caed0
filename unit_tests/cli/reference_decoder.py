"""A slow .bwz decoder that follows docs/format.md and shares no code with the library."""

import itertools
import math
import struct
from fractions import Fraction

import numpy as np

MASK = 0xFFFFFFFF
WEIGHTS = (-0.443506852043971, -0.882911075530934, 0.052980118572961, 1.586134342059924)


def term(word, i):
    m = (word + (i + 1) * 0x9E3779B9) * 0x2C1B3C6D & MASK
    m = (m ^ m >> 15) * 0x297A2D39 & MASK
    return m ^ m >> 15


def checksum(words):
    return sum(term(word, i) for i, word in enumerate(words)) & MASK


def wide(words):
    return [low | high << 32 for low, high in zip(words[::2], words[1::2])]


def fma(a, b, c):
    """Rounds once. For float32, rounding the float64 sum to odd first makes that so."""
    if a.dtype == np.float64:
        exact = np.vectorize(lambda x, y, z: float(Fraction(x) * Fraction(y) + Fraction(z)))
        return exact(a, b, c)
    product, c = a.astype(np.float64) * np.float64(b), np.asarray(c, np.float64)
    total = product + c
    part = total - product
    error = (product - (total - part)) + (c - part)
    inexact_even = (error != 0) & (total.view(np.int64) % 2 == 0)
    odd = np.nextafter(total, np.copysign(np.inf, error))
    return np.where(inexact_even, odd, total).astype(np.float32)


def inverse_wavelet(tile, axis, n):
    def gain(exponent):
        power = math.prod([1.149604398860241] * abs(exponent))
        return tile.dtype.type(power if exponent >= 0 else 1 / power)

    shifts = {i: (i & -i).bit_length() for i in range(1, n)}
    places = [0] + [((n - 1) >> h) + 1 + (i >> h) for i, h in shifts.items()]
    samples = np.moveaxis(tile, axis, 0)[places]
    levels = (n - 1).bit_length()
    samples[0] *= gain(-levels)
    for level in reversed(range(levels)):
        s = samples[:: 1 << level]
        s[1::2] *= gain(1 - level)
        for turn, weight in enumerate(WEIGHTS):
            i = np.arange(turn % 2, len(s), 2)
            neighbours = s[abs(i - 1)] + s[np.where(i + 1 < len(s), i + 1, i - 1)]
            s[i] = fma(neighbours, tile.dtype.type(weight), s[i])
    return np.moveaxis(samples, 0, axis)


class Bits:
    def __init__(self, words, at=0):
        self.words, self.at = words, at

    def take(self, count):
        start, self.at = self.at, self.at + count
        pair = self.words[start // 32 : start // 32 + 3]
        return sum(w << 32 * i for i, w in enumerate(pair)) >> start % 32 & (1 << count) - 1

    def unary(self):
        return next(n for n in range(200) if self.take(1))

    def align(self):
        self.at += -self.at % 32

    def value(self, dtype):
        raw = self.take(8 * dtype.itemsize).to_bytes(dtype.itemsize, "little")
        return np.frombuffer(raw, dtype)[0]


def cell_list(bits, count, cells, signed=False):
    """Returns pairs of a position and its sign."""
    if count == 0:
        return []
    low = (cells - 1).bit_length() - (count - 1).bit_length()
    ones = [bit for bit in range(count + (cells >> low) - 1) if bits.take(1)]
    assert len(ones) == count
    entries = [((one - i) << low | bits.take(low), bits.take(signed)) for i, one in enumerate(ones)]
    bits.align()
    return entries


def read_coefficients(bits, bitmap_words, unary_words, shape):
    columns = []
    for word in range(16):
        if bitmap_words >> word & 1:
            columns += [32 * word + i for i in range(32) if bits.take(1)]
    unary = Bits(bits.words, bits.at)
    bits.at += 32 * unary_words
    classes = {}
    for column in columns:
        p = 0
        for g in reversed(range(8)):
            c = unary.unary()
            p = classes[column, g] = c if c > 2 * p else p + (c + 1) // 2 if c % 2 else p - c // 2
    tile = np.zeros(shape, np.int64)
    for (column, g), group_class in sorted(classes.items()):
        folded = [0] * 8
        if group_class == 1:
            b = bits.take(4)
            folded[b // 2] = 1 + b % 2
        elif group_class > 1:
            k = group_class - 2
            folded = [unary.unary() << k | bits.take(k) for _ in range(8)]
        row, i = divmod(column, shape[2] // 2)
        c, y = divmod(row, shape[1])
        for j, u in enumerate(folded):
            tile[32 * c + 4 * g + j // 2, y, 2 * i + j % 2] = u >> 1 ^ -(u & 1)
    bits.align()
    return tile


def decode_coded(payload, dtype, shape, extents):
    """Shapes are z, y, x."""
    bits, cells = Bits(payload), math.prod(shape)
    centre, step = bits.value(dtype), bits.value(dtype)
    bitmap_words, unary_words, mask_count, nudges, exact = map(bits.take, (16, 14, 2, 16, 16))
    masks = [(bits.value(dtype), cell_list(bits, bits.take(32), cells)) for _ in range(mask_count)]
    values = read_coefficients(bits, bitmap_words, unary_words, shape).astype(dtype)
    for axis in (0, 2, 1):
        values = inverse_wavelet(values, axis, extents[axis])
    lattice = step < 0
    if lattice:
        values, step = np.rint(values), -step
    tile = np.zeros(shape, dtype)
    tile[tuple(map(slice, extents))] = fma(values, step, centre)

    strips = tile.reshape(-1, 64, shape[2]).transpose(0, 2, 1)
    nudge = step if lattice else dtype.type(0.9375) * step
    for position, sign in cell_list(bits, nudges, cells, signed=True):
        strips.flat[position] += -nudge if sign else nudge
    for value, edges in masks:
        crossings = np.zeros(strips.shape, int)
        crossings.flat[[position for position, _ in edges]] = 1
        strips[crossings.cumsum(axis=2) % 2 == 1] = value
    for position, _ in cell_list(bits, exact, cells):
        strips.flat[position] = bits.value(dtype)
    assert bits.at == 32 * len(payload)
    return tile[tuple(map(slice, extents))]


def decode_box(words, dtype, record, kinds):
    form, extents = record[0] >> 24, wide(record[5:11])[::-1]
    edges = [(32, 128 // dtype.itemsize, 32), (128, 1, 128), (1, 1, 16384)][form]
    seed = checksum([dtype.itemsize, record[0], *record[5:11]])
    box = np.empty(extents, dtype)
    corners = itertools.product(*(range(0, n, edge) for n, edge in zip(extents, edges)))
    for number, corner in enumerate(corners):
        block = box[tuple(slice(first, first + edge) for first, edge in zip(corner, edges))]
        entry = words[4 * number : 4 * number + 4]
        where, size, kind = wide(entry)[0], entry[2] & 0x3FFFFFFF, entry[2] >> 30
        payload = words[where : where + size]
        terms = sum(term(word, -1 - i) for i, word in enumerate([number, *entry[:3]]))
        assert entry[3] == (seed + checksum(payload) + terms) & MASK
        kinds.add(kind)
        if kind == 0:
            block[...] = Bits(entry).value(dtype)
        elif kind == 1:
            block.flat = np.array(payload, "<u4").view(dtype)
        elif form == 2:
            folded = (-(-block.size // 128), 1, min(block.size, 128))
            block.flat = decode_coded(payload, dtype, (128, 1, 128), folded).flat[: block.size]
        else:
            block[...] = decode_coded(payload, dtype, edges, block.shape)
    return box


def decode(stream):
    """Returns the field, and the kinds of block that it met."""
    words = struct.unpack(f"<{len(stream) // 4}I", stream)
    version, width, rank, _ = stream[4:8]
    assert (words[0], version, wide(words[2:4])[0]) == (0x5A574289, 1, len(stream))
    assert words[10 + 2 * rank] == checksum(words[: 10 + 2 * rank])
    field, kinds = np.empty(wide(words[10 : 10 + 2 * rank]), f"<f{width}"), set()
    length = 11 + 2 * rank
    directory = words[len(words) - words[8] * length :]
    assert words[9] == checksum(directory)
    for start in range(0, len(directory), length):
        record = directory[start : start + length]
        offset, size = wide(record[1:5])
        box = decode_box(words[offset // 4 : (offset + size) // 4], field.dtype, record, kinds)
        index = wide(record[11:])
        for shift, along in zip((16, 8, 0), np.indices(box.shape, sparse=True)):
            if (axis := record[0] >> shift & 255) != 255:
                index[axis] = index[axis] + along
        field[tuple(index)] = box
    return field, kinds
