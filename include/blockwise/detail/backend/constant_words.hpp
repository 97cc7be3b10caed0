// How a thread reads a small constant table.
#pragma once

#include <blockwise/detail/backend/bits.hpp>

namespace blockwise::detail {

/// Words that a GPU thread loads with one instruction.
template <int Count> struct alignas(4 * Count) WordGroup {
  uint32_t at[Count];
};

template <class Entry>
BLOCKWISE_INLINE const Entry* bytes_into(const Entry* table, uint32_t bytes) {
  return reinterpret_cast<const Entry*>(reinterpret_cast<const char*>(table) + bytes);
}

/// `bytes_into(table, bytes)[further]`, where `bytes` is less than the table's alignment.
template <int Count>
BLOCKWISE_INLINE WordGroup<Count> load_constant(const WordGroup<Count>* table, uint32_t bytes,
                                                int further) {
#if defined(__CUDA_ARCH__)
  // Nothing carries into the upper word, and a sum of 64 bits would take five times as long.
  const auto address = reinterpret_cast<uint64_t>(table);
  const std::conditional_t<Count == 2, uint2, uint4>* entry;
  asm("mov.b64 %0, {%1, %2};"
      : "=l"(entry)
      : "r"(uint32_t(address) + bytes), "r"(uint32_t(address >> 32)));
  return bit_cast<WordGroup<Count>>(__ldg(entry + further));
#else
  return bytes_into(table, bytes)[further];
#endif
}

} // namespace blockwise::detail
