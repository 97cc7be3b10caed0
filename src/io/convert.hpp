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

void swap_bytes(DType type, char* values, int64_t count);

/// Copies the `source` side of the rows to their `cell` side.
void widen_rows(const Rows& rows, DType from, const void* source, DType to, void* cells);

/// Copies the `cell` side of the rows to their `source` side.
void pack_rows(const Rows& rows, DType type, const void* cells, void* source);

} // namespace blockwise::detail
