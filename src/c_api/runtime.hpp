// Who started Kokkos, and where a call runs.
#pragma once

#include "backend/device_pointer.hpp"
#include "backend/host_runtime.hpp"
#include "c_api/status.hpp"

namespace blockwise::c_api {

void require_running(const char* function);

/// Kokkos must outlive the workspace of a plan, so each plan holds one of these.
struct KokkosUser {
  KokkosUser();
  ~KokkosUser();
  KokkosUser(const KokkosUser&) = delete;
  KokkosUser& operator=(const KokkosUser&) = delete;
};

/// Calls `visit` with the default instance of the GPU or the host.
template <class Visit> void with_space([[maybe_unused]] bool on_device, const Visit& visit) {
#if defined(BLOCKWISE_ENABLE_DEVICE)
  if (on_device) {
    return visit(detail::DeviceSpace());
  }
#endif
  visit(detail::FastestHost());
}

} // namespace blockwise::c_api
