// Kokkos for the callers that have none of their own: the command and the C interface.
#pragma once

#include <blockwise/detail/backend/host_space.hpp>

namespace blockwise::detail {

/// Without its advice on thread binding.
inline void initialize_quietly() {
  std::string arguments[] = {"blockwise", "--kokkos-disable-warnings"};
  char* pointers[] = {arguments[0].data(), arguments[1].data(), nullptr};
  int count = 2;
  Kokkos::initialize(count, pointers);
}

/// Older versions do not say.
inline bool known_to_be_finalized() {
#if KOKKOS_VERSION >= 30700
  return Kokkos::is_finalized();
#else
  return false;
#endif
}

} // namespace blockwise::detail
