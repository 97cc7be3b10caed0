// The command works on the fastest host back end.
#pragma once

#include <blockwise/detail/backend/spaces.hpp>
#include <blockwise/dtype.hpp>

namespace blockwise::cli {

#if defined(BLOCKWISE_ENABLE_OPENMP)
using Exec = Kokkos::OpenMP;
#else
using Exec = Kokkos::Serial;
#endif

/// Kokkos for the length of a subcommand, without its advice on thread binding.
class QuietKokkos {
public:
  QuietKokkos() {
    std::string arguments[] = {"blockwise", "--kokkos-disable-warnings"};
    char* pointers[] = {arguments[0].data(), arguments[1].data(), nullptr};
    int count = 2;
    Kokkos::initialize(count, pointers);
  }
  ~QuietKokkos() { Kokkos::finalize(); }
  QuietKokkos(const QuietKokkos&) = delete;
  QuietKokkos& operator=(const QuietKokkos&) = delete;
};

/// Calls `visit` with a float or a double.
template <class Visit> void with_real(DType type, const Visit& visit) {
  type == DType::float32 ? visit(float()) : visit(double());
}

} // namespace blockwise::cli
