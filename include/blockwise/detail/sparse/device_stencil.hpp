// A stencil on a GPU. A thread takes a line of cells along the last axis, and stores nothing until
// all are done, so that they can share loads. Neighbours come through the cache, not through
// scratch.
#pragma once

#include <blockwise/detail/backend/device_team.hpp>
#include <blockwise/detail/backend/device_wave.hpp>
#include <blockwise/detail/backend/memory_hints.hpp>
#include <blockwise/neighbourhood.hpp>

namespace blockwise::detail::sparse {

template <class Blocks, class Stencil, int... P> struct DeviceStencil {
  using Own = Place<Blocks>;
  static constexpr int dim = Blocks::Indexing::dim;
  static constexpr int stride = Blocks::block_size / Own::edge;
  static constexpr int length = min(Own::edge, dim == 1 ? 4 : 8);
  static constexpr int lines = Blocks::block_size / length;

  template <int Property>
  using LineOf = Line<Property, typename Blocks::template Type<Property>, length>;
  struct Lines : LineOf<P>... {};

  static constexpr int team_size = 128;
  static constexpr int resident_teams = sizeof(Lines) <= 64 ? 8 : sizeof(Lines) <= 128 ? 4 : 2;

  Blocks blocks;
  typename Blocks::Values results;
  const int* neighbours;
  Stencil stencil;
  int64_t block_count;

  void launch(const char* label, const DeviceSpace& exec) const {
    launch_teams(label, exec, int(ceil_div(block_count * lines, team_size)), *this);
  }

  BLOCKWISE_DEVICE void operator()(DeviceTeam<team_size>& team, int index) const {
    const uint64_t number = uint64_t(index) * team_size + team.rank();
    const auto slot = int(number / lines);
    if (slot >= block_count) {
      return;
    }
    const auto line = int(number % lines);
    const int first = line % stride + line / stride * stride * length;
    const uint32_t* mask = blocks.masks + int64_t(slot) * (Blocks::block_size / 32);
    // A line waits for its mask, then for its neighbours' slots, and then for their values. So each
    // fetches its share of what a later block will need.
    const int64_t soon = min(slot + (int64_t(1) << 18) / Blocks::block_size, block_count - 1);
    uint32_t read_so_far = 0;
    const Reads reads{read_so_far, soon * Blocks::block_size + line * length};
    if (line < 3) {
      fetch_early(neighbours + soon * Own::neighbour_count + line * (Own::neighbour_count / 2));
      fetch_early(blocks.masks + soon * (Blocks::block_size / 32));
    }

    uint32_t active = 0;
    BLOCKWISE_UNROLL
    for (int i = 0; i < length; ++i) {
      active |= uint32_t(is_active(mask, first + i * stride)) << i;
    }

    // A wave whose lanes disagreed would take both branches in turn.
    if (Wave::present().ballot(active != low_bits(length)) == 0) {
      run_line<true>(slot, first, active, reads);
    } else {
      run_line<false>(slot, first, active, reads);
    }
  }

private:
  template <bool All>
  BLOCKWISE_DEVICE void run_line(int slot, int first, uint32_t active, const Reads& reads) const {
    const int64_t cell = Blocks::cell_in(slot, 0) + first;
    Lines out;
    BLOCKWISE_UNROLL
    for (int i = 0; i < length; ++i) {
      ((out.LineOf<P>::at[i] = blocks.values.template of<P>()[cell + i * stride]), ...);
    }
    Triple within = Own::within_block(first);
    int& along = dim == 3 ? within.z : dim == 2 ? within.y : within.x;
    const int start = length == Own::edge ? 0 : along;
    BLOCKWISE_UNROLL
    for (int i = 0; i < length; ++i) {
      along = start + i;
      if (All || get_bit(active, i)) {
        call_stencil(stencil,
                     SparseNeighbourhood<Blocks>({blocks, neighbours, slot, within}, reads),
                     out.LineOf<P>::at[i]...);
      }
    }
    BLOCKWISE_UNROLL
    for (int i = 0; i < length; ++i) {
      ((results.template of<P>()[cell + i * stride] = out.LineOf<P>::at[i]), ...);
    }
  }
};

} // namespace blockwise::detail::sparse
