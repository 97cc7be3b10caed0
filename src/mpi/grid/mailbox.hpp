// The memory through which messages pass between kernels and MPI.
#pragma once

#include "backend/pinned_space.hpp"

#include <blockwise/detail/bytes.hpp>

namespace blockwise::detail::sparse {

/// On a CPU all are `direct`.
enum class Passage : uint8_t {
  direct, ///< MPI works on the device's memory
  pinned, ///< kernels work on host memory, which suits those that touch each byte once, in order
  copied, ///< each has its own
};

template <class Memory> class Mailbox {
public:
  explicit Mailbox(Passage passage)
      : m_passage(std::is_same_v<Memory, Kokkos::HostSpace> ? Passage::direct : passage) {}

  /// What it held is lost.
  template <class Exec> void resize(const Exec& exec, int64_t size) {
    const auto grow = [&](auto& bytes) {
      char* start = nullptr;
      lend_from(exec, bytes, "blockwise::halo::messages", [&](auto take) { take(start, size); });
    };
    if (m_passage != Passage::pinned) {
      grow(m_own);
    }
    if (m_passage != Passage::direct) {
      grow(m_pinned);
    }
    m_size = size;
  }

  [[nodiscard]] char* for_kernels() const {
    return m_passage == Passage::pinned ? m_pinned.data() : m_own.data();
  }
  [[nodiscard]] char* for_mpi() const {
    return m_passage == Passage::direct ? m_own.data() : m_pinned.data();
  }

  /// Fences.
  template <class Exec> void hand_to_mpi(const Exec& exec) const {
    if (m_passage == Passage::copied) {
      copy_bytes<PinnedSpace, Memory>(exec, m_pinned.data(), m_own.data(), m_size);
    }
    exec.fence();
  }
  template <class Exec> void hand_to_kernels(const Exec& exec) const {
    if (m_passage == Passage::copied) {
      copy_bytes<Memory, PinnedSpace>(exec, m_own.data(), m_pinned.data(), m_size);
    }
  }

  [[nodiscard]] std::size_t bytes() const { return m_own.size() + m_pinned.size(); }

private:
  Passage m_passage;
  int64_t m_size = 0;
  RawBytes<Memory> m_own;
  RawBytes<PinnedSpace> m_pinned;
};

} // namespace blockwise::detail::sparse
