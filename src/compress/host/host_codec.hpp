// The CPU kernels of the compressor. They need no Kokkos: any threads can be the workers.
#pragma once

#include "compress/jobs.hpp"

namespace blockwise::detail::host {

/// The tiles of workspace that a CPU tile uses, with room for their padding.
inline constexpr int working_tiles = 4;

template <class T> struct Kernels {
  static void measure(const RangeJob<T>& job, int worker);
  static void finish(const RangeJob<T>& job);
  static void encode(const EncodeJob<T>& job, int worker);
  static void finish(const EncodeJob<T>& job);
  static void decode(const DecodeJob<T>& job, int worker);
  static void finish(const ReportJob& job);
};

} // namespace blockwise::detail::host
