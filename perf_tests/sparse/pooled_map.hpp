// The peer: a Kokkos::UnorderedMap of block keys, whose indices point into a pool of blocks.
#pragma once

#include "spaces.hpp"

#include <Kokkos_UnorderedMap.hpp>

namespace bench {

/// Competing inserts race, and blocks lie wherever their hash puts them. A read checks the mask, so
/// a new block need not be filled.
template <class Exec, int BlockSize> class PooledMap {
public:
  explicit PooledMap(std::int64_t blocks)
      : m_keys(blocks), m_masks("masks", std::size_t(m_keys.capacity()) * (BlockSize / 32)),
        m_values("values", std::size_t(m_keys.capacity()) * BlockSize) {}

  void clear() {
    m_keys.clear();
    Kokkos::deep_copy(m_masks, 0);
    Kokkos::deep_copy(m_values, 0);
  }
  [[nodiscard]] bool overflowed() const { return m_keys.failed_insert(); }

  /// Looking before inserting is faster where most blocks exist.
  template <bool LooksFirst> KOKKOS_FORCEINLINE_FUNCTION float& activate(std::uint64_t cell) const {
    std::uint32_t index = LooksFirst ? m_keys.find(cell / BlockSize) : ~0U;
    if (index == ~0U) {
      const auto result = m_keys.insert(cell / BlockSize);
      index = result.failed() ? 0 : result.index();
    }
    const std::uint64_t place = std::uint64_t(index) * BlockSize + cell % BlockSize;
    Kokkos::atomic_or(&m_masks(place / 32), 1U << place % 32);
    return m_values(place);
  }

  KOKKOS_FORCEINLINE_FUNCTION float get(std::uint64_t cell) const {
    const std::uint32_t index = m_keys.find(cell / BlockSize);
    const std::uint64_t place = std::uint64_t(index) * BlockSize + cell % BlockSize;
    return index != ~0U && (m_masks(place / 32) >> place % 32 & 1) != 0 ? m_values(place) : 0;
  }

private:
  Kokkos::UnorderedMap<std::uint64_t, void, Exec> m_keys;
  Flat<Exec, std::uint32_t> m_masks;
  Flat<Exec, float> m_values;
};

/// A random order of the numbers below 2^bits.
KOKKOS_FORCEINLINE_FUNCTION std::uint64_t shuffled(std::uint64_t i, int bits) {
  const std::uint64_t mask = (std::uint64_t(1) << bits) - 1;
  i = i * 0x9E3779B97F4A7C15U & mask;
  i = (i ^ i >> bits / 2) * 0xBF58476D1CE4E5B9U & mask;
  i = (i ^ i >> bits / 2) * 0x94D049BB133111EBU & mask;
  return i ^ i >> bits / 2;
}

/// CPU rows of any kind are row G4.
template <class Exec> std::string sparse_row(const char* on_device) {
  return blockwise::detail::runs_on_host<Exec> ? "G4" : on_device;
}

} // namespace bench
