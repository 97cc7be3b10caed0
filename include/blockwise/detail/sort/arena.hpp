#pragma once

#include <blockwise/detail/backend/bits.hpp>
#include <blockwise/detail/backend/spaces.hpp>

namespace blockwise::detail::sorting {

/// Working memory that grows when needed. All kernels that use it run on one instance.
template <class Exec> class Arena {
public:
  explicit Arena(const Exec& exec) : m_exec(exec) {}
  Arena(Arena&& other) noexcept : m_exec(other.m_exec), m_bytes(std::exchange(other.m_bytes, {})) {}
  Arena& operator=(Arena&& other) noexcept {
    std::swap(m_exec, other.m_exec);
    std::swap(m_bytes, other.m_bytes);
    return *this;
  }
  ~Arena() { release(); }

  [[nodiscard]] const Exec& exec() const { return m_exec; }
  [[nodiscard]] std::size_t bytes() const { return m_bytes.size(); }

  /// Calls `divide(take)`, in which `take(pointer, count)` points at that many elements. What the
  /// arena held before is lost.
  template <class Divide> void lend(const Divide& divide) {
    std::size_t used = 0;
    const auto take = [&](auto*& pointer, int64_t count) {
      pointer = reinterpret_cast<std::remove_reference_t<decltype(pointer)>>(
          used < bytes() ? m_bytes.data() + used : nullptr);
      used += ceil_div(count * sizeof(*pointer), alignment) * alignment;
    };
    divide(take);
    if (used > bytes()) {
      release();
      m_bytes = Bytes(
          Kokkos::view_alloc(m_exec, Kokkos::WithoutInitializing, "blockwise::sort::workspace"),
          used);
      used = 0;
      divide(take);
    }
  }

private:
  using Bytes = Kokkos::View<char*, typename Exec::memory_space>;
  static constexpr std::size_t alignment = 64;

  void release() {
    if (bytes() > 0) {
      m_exec.fence();
      m_bytes = {};
    }
  }

  Exec m_exec;
  Bytes m_bytes;
};

} // namespace blockwise::detail::sorting
