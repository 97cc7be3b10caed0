#pragma once

#include <blockwise/detail/backend/bits.hpp>

#include <map>

namespace blockwise::detail {

/// Lends out parts of one allocation, first fit. It never touches the memory.
class SnapshotArena {
public:
  static constexpr uint64_t alignment = 64;

  SnapshotArena(uint8_t* start, uint64_t bytes) : m_capacity(bytes / alignment * alignment) {
    if (m_capacity > 0) {
      m_free[start] = m_capacity;
    }
  }

  [[nodiscard]] uint64_t capacity() const { return m_capacity; }

  /// Null if no free part is large enough.
  uint8_t* take(uint64_t bytes) {
    for (auto& [start, size] : m_free) {
      if (size >= padded(bytes)) {
        size -= padded(bytes);
        uint8_t* taken = start + size;
        if (size == 0) {
          m_free.erase(taken);
        }
        return taken;
      }
    }
    return nullptr;
  }

  void give_back(uint8_t* start, uint64_t bytes) {
    const auto part = m_free.emplace(start, padded(bytes)).first;
    join_with_next(part);
    if (part != m_free.begin()) {
      join_with_next(std::prev(part));
    }
  }

private:
  using Parts = std::map<uint8_t*, uint64_t>;

  static uint64_t padded(uint64_t bytes) { return ceil_div(bytes, alignment) * alignment; }

  void join_with_next(Parts::iterator part) {
    const auto next = std::next(part);
    if (next != m_free.end() && part->first + part->second == next->first) {
      part->second += next->second;
      m_free.erase(next);
    }
  }

  uint64_t m_capacity;
  Parts m_free;
};

} // namespace blockwise::detail
