// The command works on the fastest host back end.
#pragma once

#include "backend/host_runtime.hpp"

#include <blockwise/dtype.hpp>

namespace blockwise::cli {

using Exec = detail::FastestHost;

/// Kokkos for the length of a subcommand.
class QuietKokkos {
public:
  QuietKokkos() { detail::initialize_quietly(); }
  ~QuietKokkos() { Kokkos::finalize(); }
  QuietKokkos(const QuietKokkos&) = delete;
  QuietKokkos& operator=(const QuietKokkos&) = delete;
};

/// Calls `visit` with a float or a double.
template <class Visit> void with_real(DType type, const Visit& visit) {
  type == DType::float32 ? visit(float()) : visit(double());
}

} // namespace blockwise::cli
