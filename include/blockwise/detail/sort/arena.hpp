#pragma once

#include <blockwise/detail/bytes.hpp>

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
  ~Arena() { release(m_exec, m_bytes); }

  [[nodiscard]] const Exec& exec() const { return m_exec; }
  [[nodiscard]] std::size_t bytes() const { return m_bytes.size(); }

  /// For an owner that keeps the memory, but not the instance.
  void swap_memory(RawBytes<typename Exec::memory_space>& other) { std::swap(m_bytes, other); }

  template <class Divide> void lend(const Divide& divide) {
    lend_from(m_exec, m_bytes, "blockwise::sort::workspace", divide);
  }

private:
  Exec m_exec;
  RawBytes<typename Exec::memory_space> m_bytes;
};

} // namespace blockwise::detail::sorting
