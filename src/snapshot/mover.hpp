#pragma once

#include "backend/device_pointer.hpp"
#include "backend/helper_threads.hpp"
#include "backend/pinned_space.hpp"
#include "backend/side_copier.hpp"

#include <blockwise/detail/bytes.hpp>

#include <deque>

namespace blockwise::detail {

/// Copies streams beside the work of an instance. The host's side of a large copy, with its page
/// faults, is slower than the bus, so several threads share it, each with a small pinned buffer.
template <class Exec> class StreamMover {
public:
  StreamMover(const Exec& exec, uint64_t largest_stream) {
    const bool shares = !runs_on_host<Exec> && largest_stream >= least_shared_bytes;
    for (int lane = 0; lane < (shares ? shared_lanes : 1); ++lane) {
      m_lanes.emplace_back(exec);
    }
    if (shares) {
      m_pinned = allocate_bytes<ReachableHostSpace<Exec>>(exec, "blockwise::snapshot::pieces",
                                                          shared_lanes * piece_bytes);
    }
  }

  [[nodiscard]] const HelperThreads& threads() const { return m_threads; }

  /// On the instance's own thread: later copies wait for the work that it has now.
  void mark() const { m_lanes[0].mark(); }

  void copy(void* target, const void* source, uint64_t bytes) const {
    m_lanes[0].await_mark();
    const bool is_large = m_lanes.size() > 1 && bytes >= least_shared_bytes;
    const bool to_device = is_large && is_on_device(target);
    const bool from_device = is_large && is_on_device(source);
    if (!is_large || (to_device && from_device)) {
      return m_lanes[0].copy(target, source, bytes);
    }
    const auto copy_share = [&](int lane) {
      char* pinned = m_pinned.data() + lane * piece_bytes;
      for (uint64_t at = lane * piece_bytes; at < bytes; at += shared_lanes * piece_bytes) {
        const uint64_t size = min(piece_bytes, bytes - at);
        const char* from = static_cast<const char*>(source) + at;
        char* to = static_cast<char*>(target) + at;
        if (from_device) {
          m_lanes[lane].copy(pinned, from, size);
        }
        std::memcpy(to_device ? pinned : to, from_device ? pinned : from, size);
        if (to_device) {
          m_lanes[lane].copy(to, pinned, size);
        }
      }
    };
    std::vector<std::future<void>> shares(shared_lanes);
    for (int lane = 0; lane < shared_lanes; ++lane) {
      shares[lane] = m_threads.start([&copy_share, lane] { copy_share(lane); });
    }
    for (std::future<void>& share : shares) {
      share.get();
    }
  }

private:
  static constexpr int shared_lanes = 6;
  static constexpr uint64_t piece_bytes = 2 << 20;
  static constexpr uint64_t least_shared_bytes = 2 * piece_bytes;

  HelperThreads m_threads;
  std::deque<SideCopier<Exec>> m_lanes;
  RawBytes<ReachableHostSpace<Exec>> m_pinned;
};

} // namespace blockwise::detail
