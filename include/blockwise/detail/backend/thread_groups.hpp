// Groups of threads whose size is known only at run time. Each has a rank, a size, a barrier and a
// broadcast from rank 0, so that one algorithm serves them all.
#pragma once

#include <blockwise/detail/backend/choice.hpp>
#include <blockwise/detail/backend/spaces.hpp>

#if defined(__CUDACC__) || defined(__HIP__)
#include <blockwise/detail/backend/device_lanes.hpp>
#include <blockwise/detail/backend/device_memory.hpp>
#endif

namespace blockwise::detail {

/// Every thread and vector lane of a Kokkos team.
template <class Member> struct WholeTeam {
  const Member& member;

#if defined(BLOCKWISE_DEVICE_PASS)
  BLOCKWISE_INLINE int rank() const { return int(threadIdx.y * blockDim.x + threadIdx.x); }
  BLOCKWISE_INLINE int size() const { return int(blockDim.x * blockDim.y); }
#else
  [[nodiscard]] BLOCKWISE_INLINE int rank() const { return member.team_rank(); }
  [[nodiscard]] BLOCKWISE_INLINE int size() const { return member.team_size(); }
#endif
  BLOCKWISE_INLINE void barrier() const { member.team_barrier(); }
  template <class T> BLOCKWISE_INLINE T broadcast(T value) const {
    member.team_broadcast(value, 0);
    return value;
  }
};

#if defined(__CUDACC__) || defined(__HIP__)

/// The widest group that every GPU keeps in lockstep, for plans that are made on the host.
inline constexpr int portable_lane_width = 32;

inline constexpr int any_width = 0;

BLOCKWISE_DEVICE uint32_t reversed_bits(uint32_t word) { return __brev(word); }

/// An aligned group of GPU threads in lockstep, whose size is a power of two. With a fixed `Width`,
/// all other threads in lockstep must make the same calls. With `any_width`, they need not.
template <int Width> class Lanes {
public:
  static constexpr int width = Width;

  BLOCKWISE_DEVICE explicit Lanes(int size = Width) : m_size(size) {
    if (Width == any_width) {
      m_members = group_around(m_lane, size);
    }
  }
  BLOCKWISE_DEVICE static Lanes of_vector() { return Lanes(int(blockDim.x)); }

  BLOCKWISE_DEVICE int rank() const { return m_lane & (size() - 1); }
  BLOCKWISE_DEVICE int size() const { return Width == any_width ? m_size : Width; }

  /// `count` over the size, rounded up.
  BLOCKWISE_DEVICE int share_of(int count) const {
    return (count + size() - 1) >> (bit_width(size()) - 1);
  }

  /// The same group, from which the compiler can move no computation out of a loop.
  BLOCKWISE_DEVICE Lanes afresh() const {
    Lanes lanes = *this;
    lanes.m_lane = opaque(m_lane);
    lanes.m_size = Width == any_width ? opaque(m_size) : Width;
    return lanes;
  }

  BLOCKWISE_DEVICE void barrier() const { NativeWave::barrier<widest>(m_members); }

  /// The value of the lane whose rank differs from this one's in the bits of `mask`.
  template <class T> BLOCKWISE_DEVICE T across(T value, int mask) const {
    return shuffle_among<Partner::across_bits, widest>(m_members, value, mask);
  }

  template <class T> BLOCKWISE_DEVICE T broadcast(const T& value) const {
    return across(value, rank());
  }

private:
  static constexpr int widest = Width == any_width ? native_lane_width : Width;

  int m_lane = int((threadIdx.y * blockDim.x + threadIdx.x) % native_lane_width);
  int m_size;
  LaneMask m_members = all_lanes;
};

#endif

} // namespace blockwise::detail
