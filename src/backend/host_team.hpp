#pragma once

#include <blockwise/detail/backend/bits.hpp>

#include <array>
#include <thread>

namespace blockwise::detail {

/// One CPU thread with the interface of DeviceTeam, so that both run the same team algorithms.
template <int Items> struct HostTeam {
  static constexpr int size = 1;
  template <class T> using Owned = std::array<T, Items>;

  template <class T> class Common {
  public:
    template <class Make> void set(Make make) { m_value = make(); }
    T& operator*() { return m_value; }
    const T* operator->() const { return &m_value; }

  private:
    T m_value{};
  };

  static constexpr int rank() { return 0; }
  static void barrier() {}
  template <class T, class Combine> static T reduce(T value, Combine /*combine*/) { return value; }
  template <class T> static T sum(T value) { return value; }

  static uint32_t unite(uint32_t bits) { return bits; }
  template <class T> static T scan(T value, T& total) {
    total = value;
    return 0;
  }

  static void merge(uint32_t* word, uint32_t bits) { *word |= bits; }
  /// The word must exist even if it is not due, since a branch would often be mispredicted.
  static void merge_if(bool due, uint32_t* word, uint32_t bits) { *word |= bits & -uint32_t(due); }

  // NOLINTBEGIN(readability-non-const-parameter): the built-ins write through these pointers
  static uint32_t increment(uint32_t* counter) {
    return __atomic_fetch_add(counter, 1U, __ATOMIC_RELAXED);
  }
  static void post(uint32_t* word, uint32_t value) {
    __atomic_store_n(word, value, __ATOMIC_RELAXED);
  }
  // NOLINTEND(readability-non-const-parameter)
  static uint32_t await_nonzero(const uint32_t* word) {
    while (true) {
      if (const uint32_t value = __atomic_load_n(word, __ATOMIC_RELAXED)) {
        return value;
      }
      std::this_thread::yield();
    }
  }
};

} // namespace blockwise::detail
