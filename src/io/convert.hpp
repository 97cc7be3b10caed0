// Values from a file's type and byte order to those of memory.
#pragma once

#include "dtype/dtype.hpp"
#include "rows/rows.hpp"

#include <string_view>

namespace blockwise::detail {

/// Whether `to` holds every value of `from`.
constexpr bool widens(DType from, DType to) {
  const DTypeFacts& a = dtype_facts[int(from)];
  const DTypeFacts& b = dtype_facts[int(to)];
  const auto breadth = [](char kind) { return std::string_view("buifc").find(kind); };
  return breadth(a.kind) <= breadth(b.kind) && a.digits <= b.digits;
}

template <class To, class From> BLOCKWISE_INLINE To widened(From value) {
  if constexpr (has_parts<From>) {
    return {value.real, value.imaginary};
  } else if constexpr (has_parts<To>) {
    return {decltype(To::real)(value), 0};
  } else {
    return To(value);
  }
}

/// The narrowest type in memory that holds a file's values.
constexpr DType type_in_memory(DType stored) {
  return stored == DType::float16 ? DType::float32 : stored;
}

void swap_bytes(DType type, char* values, int64_t count);

/// Copies the `source` side of the rows to their `cell` side.
void widen_rows(const Rows& rows, DType from, const void* source, DType to, void* cells);

/// Copies the `cell` side of the rows to their `source` side.
void pack_rows(const Rows& rows, DType type, const void* cells, void* source);

} // namespace blockwise::detail
