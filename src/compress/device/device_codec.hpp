// Launches the GPU kernels of the compressor. No call fences.
#pragma once

#include "compress/jobs.hpp"

#include <blockwise/detail/backend/spaces.hpp>

namespace blockwise::detail::device {

/// The tiles of workspace that a GPU tile uses.
template <class Shape> inline constexpr int working_tiles = Shape::y == 1 ? 1 : 0;

int multiprocessors(const DeviceSpace& exec);

template <class T> void measure(const DeviceSpace& exec, const RangeJob<T>& job);
template <class T> void encode(const DeviceSpace& exec, const EncodeJob<T>& job);
template <class T> void decode(const DeviceSpace& exec, const DecodeJob<T>& job);
void report(const DeviceSpace& exec, const ReportJob& job);

} // namespace blockwise::detail::device
