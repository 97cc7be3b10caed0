#pragma once

#include <blockwise/detail/backend/spaces.hpp>

#include <catch2/catch_test_macros.hpp>
#include <hwy/targets.h>

namespace test {

#if defined(BLOCKWISE_ENABLE_SERIAL)
using Host = Kokkos::Serial;
#else
using Host = Kokkos::OpenMP;
#endif

#if defined(BLOCKWISE_ENABLE_OPENMP)
using WholeHost = Kokkos::OpenMP;
#else
using WholeHost = Kokkos::Serial;
#endif

/// Calls `check` once for each instruction set that this CPU has, with the better ones switched
/// off.
template <class Check> void for_each_host_target(Check check) {
  struct Restore {
    ~Restore() { hwy::SetSupportedTargetsForTest(0); }
  } const restore;
  for (std::int64_t targets = hwy::SupportedTargets(); targets != 0; targets &= targets - 1) {
    INFO("host target " << hwy::TargetName(targets & -targets));
    hwy::SetSupportedTargetsForTest(targets);
    check();
  }
}

} // namespace test
