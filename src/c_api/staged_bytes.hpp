#pragma once

#include "c_api/runtime.hpp"

namespace blockwise::c_api {

/// A caller's stream as `Exec` can reach it: the stream itself, or room for a copy if it lies on
/// the other side. `Byte` is const for one that is read.
template <class Exec, class Byte> class StagedBytes {
public:
  StagedBytes(const Exec& exec, Byte* callers, std::uint64_t bytes) : m_callers(callers) {
    if (bytes > 0 && detail::is_on_device(callers) == detail::runs_on_host<Exec>) {
      m_copy = Copy(Kokkos::view_alloc(exec, Kokkos::WithoutInitializing,
                                       std::string("blockwise::c_api::stream")),
                    bytes);
    }
  }

  [[nodiscard]] Byte* data() const { return m_copy.size() > 0 ? m_copy.data() : m_callers; }

  /// Brings the first bytes from the caller's stream if that is read, or else to it.
  void transfer([[maybe_unused]] std::uint64_t bytes) const {
#if defined(BLOCKWISE_ENABLE_DEVICE)
    if (m_copy.size() > 0) {
      const detail::DeviceSpace device;
      using Other = std::conditional_t<detail::runs_on_host<Exec>,
                                       detail::DeviceSpace::memory_space, Kokkos::HostSpace>;
      const Kokkos::View<Byte*, Other, Kokkos::MemoryUnmanaged> callers(m_callers, bytes);
      const Copy own(m_copy.data(), bytes);
      if constexpr (std::is_const_v<Byte>) {
        Kokkos::deep_copy(device, own, callers);
      } else {
        Kokkos::deep_copy(device, callers, own);
      }
      device.fence();
    }
#endif
  }

private:
  using Copy = Kokkos::View<std::uint8_t*, typename Exec::memory_space>;

  Byte* m_callers;
  Copy m_copy;
};

} // namespace blockwise::c_api
