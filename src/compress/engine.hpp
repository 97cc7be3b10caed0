// Runs the compressor's jobs on an execution space.
#pragma once

#include "compress/host/host_codec.hpp"
#include <blockwise/detail/backend/host_launch.hpp>

#include <blockwise/detail/backend/spaces.hpp>

#if defined(BLOCKWISE_ENABLE_DEVICE)
#include "compress/device/device_codec.hpp"
#endif

namespace blockwise::detail {

template <class Exec, class T> struct Engine {
  using Kernels = host::Kernels<T>;
  static constexpr int working_tiles = host::working_tiles;

  template <class Shape> static int workers(const Exec& exec) { return exec.concurrency(); }
  static int range_workers(const Exec& exec) { return exec.concurrency(); }

  static void measure(const Exec& exec, const RangeJob<T>& job) {
    launch_workers("blockwise::compress::range", exec, job.workers,
                   [&](int worker) { Kernels::measure(job, worker); });
    Kernels::finish(job);
  }

  static void encode(const Exec& exec, const EncodeJob<T>& job) {
    launch_workers("blockwise::compress::encode", exec, job.workers.count,
                   [&](int worker) { Kernels::encode(job, worker); });
    Kernels::finish(job);
  }

  static void decode(const Exec& exec, const DecodeJob<T>& job) {
    launch_workers("blockwise::compress::decode", exec, job.workers.count,
                   [&](int worker) { Kernels::decode(job, worker); });
  }

  static void report(const Exec& /*exec*/, const ReportJob& job) { Kernels::finish(job); }
};

#if defined(BLOCKWISE_ENABLE_DEVICE)
template <class T> struct Engine<DeviceSpace, T> {
  static constexpr int working_tiles = 0;

  template <class Shape> static int workers(const DeviceSpace& exec) {
    return device::multiprocessors(exec) * device::teams_per_multiprocessor<T, Shape>;
  }
  static int range_workers(const DeviceSpace& exec) { return 4 * device::multiprocessors(exec); }

  static constexpr auto measure = device::measure<T>;
  static constexpr auto encode = device::encode<T>;
  static constexpr auto decode = device::decode<T>;
  static constexpr auto report = device::report;
};
#endif

} // namespace blockwise::detail
