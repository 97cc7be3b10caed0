#pragma once

#include <cstdint>
#include <vector>

namespace test {

/// FNV-1a over the values' bytes, going on from `hash`.
template <class T> std::uint64_t hash_of(const std::vector<T>& values, std::uint64_t hash = 0) {
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(values.data());
  for (std::size_t i = 0; i < values.size() * sizeof(T); ++i) {
    hash = (hash ^ bytes[i]) * 0x100000001B3U;
  }
  return hash;
}

} // namespace test
