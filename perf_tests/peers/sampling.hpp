// Other inverse error functions and samplers. Each call waits for its work, and is empty if the
// peer is not installed.
#pragma once

#include "report.hpp"

#include <blockwise/detail/erf/function.hpp>

#include <cstdint>

namespace bench {

using blockwise::detail::InverseErf;

template <class T> struct ErfArrays {
  InverseErf function;
  const T* arguments;
  T* results;
  std::int64_t size;
};

/// In ulp, of results on the host. It works in long double, which a GPU compiler refuses.
template <class T> double largest_error(const ErfArrays<T>& arrays);

template <class T> struct HostPeers {
  /// With its default policy, and without promotion to a wider type.
  static std::vector<Contender> boost(const ErfArrays<T>& arrays);
  static Contender standard_normal(T* samples, std::int64_t size);
  static Contender standard_uniform(T* samples, std::int64_t size);
};

template <class T> struct CudaPeers {
  /// In a kernel of its own, 16 bytes to a thread. The size is a multiple of that.
  static Contender inverse_erf(const ErfArrays<T>& arrays);
  static Contender inverse_erf_in_kokkos_loop(const ErfArrays<T>& arrays);

  /// cuRAND's Philox, from the host. The size is even.
  static Contender curand(T* samples, std::int64_t size, bool normal);
  /// Each thread starts a Philox state, and stores `draws` normal samples a column apart.
  static Contender curand_in_kernel(T* samples, std::int64_t threads, int draws);
};

} // namespace bench
