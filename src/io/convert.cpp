#include "io/convert.hpp"

#include "backend/float_mode.hpp"
#include "rows/host_transpose.hpp"

#include <algorithm>

namespace blockwise::detail {
namespace {

struct Half {
  std::uint16_t bits;
};

/// Any byte other than 0 is true, as in NumPy.
struct Truth {
  uint8_t byte;
};

template <class T> constexpr DType type_of(T /*value*/) { return dtype_of<T>; }
template <class T> constexpr DType type_of(ComplexParts<T> /*value*/) {
  return sizeof(T) == 4 ? DType::complex64 : DType::complex128;
}
constexpr DType type_of(Half /*value*/) { return DType::float16; }
constexpr DType type_of(Truth /*value*/) { return DType::boolean; }

template <class T> T value_of(T value) { return value; }
uint8_t value_of(Truth truth) { return uint8_t(truth.byte != 0); }
float value_of(Half half) {
  const uint32_t exponent = half.bits >> 10 & 31U;
  const uint32_t fraction = half.bits & 1023U;
  const uint32_t size = exponent == 0
                            ? bit_cast<uint32_t>(float(fraction) * 0x1p-24F)
                            : (exponent == 31 ? 255 : exponent + 112) << 23 | fraction << 13;
  return bit_cast<float>(uint32_t(half.bits >> 15) << 31 | size);
}

/// One of the two sides of some rows.
using Side = int64_t Offsets::*;

template <class From, class To>
void copy_row(const From* source, int64_t source_step, To* target, int64_t target_step,
              int64_t count) {
  if (source_step != 1 || target_step != 1) {
    for (int64_t i = 0; i < count; ++i) {
      target[i * target_step] = widened<To>(value_of(source[i * source_step]));
    }
  } else if constexpr (std::is_same_v<From, To>) {
    std::copy_n(source, count, target);
  } else {
    std::transform(source, source + count, target,
                   [](From value) { return widened<To>(value_of(value)); });
  }
}

/// Returns false, and does nothing, unless each side is contiguous along one of the first two axes.
template <class T>
bool copy_in_tiles(const Rows& rows, const T* source, Side from, T* target, Side to) {
  const bool row_in_target = rows.row().step.*to == 1;
  const Axis& along = row_in_target ? rows.row() : rows.outer(0);
  const Axis& across = row_in_target ? rows.outer(0) : rows.row();
  const Transposition shape{sizeof(T), across.extent, along.extent, along.step.*from,
                            across.step.*to};
  if (along.step.*to != 1 || across.step.*from != 1 || !shape.suits_tiles()) {
    return false;
  }
  Rows::Cursor start(rows, 1);
  do {
    transpose(shape, source + (*start).*from, target + (*start).*to);
  } while (start.next());
  return true;
}

template <class From, class To>
void copy_rows(const Rows& rows, const From* source, Side from, To* target, Side to) {
  if constexpr (std::is_same_v<From, To>) {
    if (copy_in_tiles(rows, source, from, target, to)) {
      return;
    }
  }
  const Axis row = rows.row();
  Rows::Cursor start(rows);
  do {
    copy_row(source + (*start).*from, row.step.*from, target + (*start).*to, row.step.*to,
             row.extent);
  } while (start.next());
}

template <class Word> void reverse_each(char* bytes, int64_t count) {
  auto* words = reinterpret_cast<Word*>(bytes);
  std::transform(words, words + count, words, [](Word word) {
    if constexpr (sizeof(Word) == 8) {
      return __builtin_bswap64(word);
    } else {
      return Word(__builtin_bswap32(word) >> (32 - 8 * sizeof(Word)));
    }
  });
}

} // namespace

void swap_bytes(DType type, char* values, int64_t count) {
  const int parts = facts_of(type).kind == 'c' ? 2 : 1;
  switch (bytes_of(type) / parts) {
  case 2:
    return reverse_each<std::uint16_t>(values, count);
  case 4:
    return reverse_each<uint32_t>(values, count * parts);
  case 8:
    return reverse_each<uint64_t>(values, count * parts);
  default:
    return;
  }
}

void widen_rows(const Rows& rows, DType from, const void* source, DType to, void* cells) {
  const DefaultFloatMode mode;
  const auto widen_from = [&](auto from_value) {
    with_type(to, [&](auto to_value) {
      using From = decltype(from_value);
      using To = decltype(to_value);
      if constexpr (widens(type_of(From()), type_of(To()))) {
        copy_rows(rows, static_cast<const From*>(source), &Offsets::source, static_cast<To*>(cells),
                  &Offsets::cell);
      }
    });
  };
  if (from == DType::float16) {
    widen_from(Half());
  } else if (from == DType::boolean) {
    widen_from(Truth());
  } else {
    with_type(from, widen_from);
  }
}

void pack_rows(const Rows& rows, DType type, const void* cells, void* source) {
  with_type(type, [&](auto value) {
    using T = decltype(value);
    copy_rows(rows, static_cast<const T*>(cells), &Offsets::cell, static_cast<T*>(source),
              &Offsets::source);
  });
}

} // namespace blockwise::detail
