#pragma once

#include <blockwise/detail/backend/device_memory.hpp>
#include <blockwise/detail/random/scalar_samples.hpp>

namespace blockwise::detail::device {

/// The normal quantile's table in team storage, which a GPU reads faster than its cache.
template <class T> struct TeamTable {
  using Packed = PackedPieces<T, 2>;
  static constexpr bool gains_by_half = false;

  struct Storage {
    uint64_t groups[Packed::size]; // as a pair of words, each would get a load of its own
  };

  /// A barrier must follow.
  template <class Team>
  BLOCKWISE_DEVICE static void prepare(const Team& team, const NormalLaw<T>& /*law*/) {
    const auto* groups = Packed::template constant_groups<ErfScale::root_two>();
    for (int i = team.rank(); i < Packed::size; i += Team::size) {
      team_storage<Storage>().groups[i] = scalar::joined(groups[i].at[0], groups[i].at[1]);
    }
  }

  template <class Team>
  BLOCKWISE_DEVICE static void prepare(const Team& /*team*/, const UniformLaw<T>& /*law*/) {}

  BLOCKWISE_DEVICE static auto load(uint32_t bytes, int further) {
    const uint64_t both = bytes_into(team_storage<Storage>().groups, bytes)[further];
    return typename Packed::Group{{scalar::lower_word(both), scalar::upper_word(both)}};
  }

  template <int Pieces> BLOCKWISE_DEVICE static T coefficient(int power, T key) {
    return Packed::template coefficient<TeamTable>(power, key);
  }
};

} // namespace blockwise::detail::device
