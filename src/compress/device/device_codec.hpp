// Launches the GPU kernels of the compressor. No call fences.
#pragma once

#include "compress/jobs.hpp"

#include <blockwise/detail/backend/spaces.hpp>

namespace blockwise::detail::device {

/// How many teams a multiprocessor has registers for.
template <class T, class Shape>
inline constexpr int teams_per_multiprocessor = 128 * 1024 / (Shape::cells * int(sizeof(T)));

int multiprocessors(const DeviceSpace& exec);

template <class T> void measure(const DeviceSpace& exec, const RangeJob<T>& job);
template <class T> void encode(const DeviceSpace& exec, const EncodeJob<T>& job);
template <class T> void decode(const DeviceSpace& exec, const DecodeJob<T>& job);
void report(const DeviceSpace& exec, const ReportJob& job);

} // namespace blockwise::detail::device
