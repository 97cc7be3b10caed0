// An Nx3 array in LayoutLeft, and its like: rows so short that most of a block would go to waste,
// which together are one run of samples. A team draws that run's bits, and deals them out.
// One strided row is served as rows of one cell, so that neighbouring threads share sectors.
#pragma once

#include "random/kernels.hpp"
#include "random/team_table.hpp"

#include <blockwise/detail/backend/device_team.hpp>

namespace blockwise::detail::device {

template <class Law> struct ShortRowsKernel {
  using T = typename Law::Real;
  using Block = SampleBits<T>;
  static constexpr int team_size = 128;
  static constexpr int resident_teams = 8;
  static constexpr int tile_blocks = 8 * team_size;
  /// The run need not start with a block.
  static constexpr int tile_samples = (tile_blocks - 1) * Block::count;

  static constexpr int together = 2; ///< rows that a thread takes at once
  static constexpr int sweep_rows = together * team_size;

  struct Tile {
    alignas(sizeof(Block)) Block blocks[tile_blocks];
  };

  static bool suits(const Rows& rows) {
    return rows.outer_axes() == 0
               ? rows.row().step.cell != 1
               : rows.rows_interleave() && rows.outer_axes() == 1 && rows.row().extent < 16 &&
                     rows.outer(0).step.source == rows.row().extent;
  }

  ShortRowsKernel(const FillJob<T>& job, const Law& law, const Rows& rows)
      : m_data(job.data + rows.start().cell), m_seed(job.seed.advanced(rows.start().source)),
        m_keys(job.seed.value()), m_law(law) {
    const auto [row, across] = rows.outer_axes() == 0 ? std::pair(Axis(), rows.row())
                                                      : std::pair(rows.row(), rows.outer(0));
    m_length = int(row.extent);
    m_rows = int(across.extent);
    m_team_rows = team_rows(m_length);
    m_cell_step = row.step.cell;
    m_row_step = across.step.cell;
  }

  [[nodiscard]] int teams() const { return ceil_div(m_rows, m_team_rows); }

  template <class Team> BLOCKWISE_DEVICE void operator()(const Team& team, int team_index) const {
    const int first_row = team_index * m_team_rows;
    const int rows = min(m_team_rows, m_rows - first_row);
    const uint64_t first = m_seed.offset() + first_row * m_length;
    const int skipped = int(first % Block::count);

    TeamTable<T>::prepare(team, m_law);
    Block* blocks = team_storage<Tile>().blocks;
    BLOCKWISE_NO_UNROLL
    for (int i = team.rank(); i * Block::count < skipped + rows * m_length; i += team_size) {
      blocks[i] = block_of<T>(m_keys, m_seed.stream(), (first + i * Block::count) / Block::count);
    }
    team.barrier();
    BLOCKWISE_NO_UNROLL
    for (int row = team.rank(); row < rows; row += sweep_rows) {
      // At the end, a thread that has no second row does its first twice.
      const int gap = row + team_size < rows ? team_size : 0;
      const auto* bits = reinterpret_cast<const UnsignedOf<T>*>(blocks) + skipped + row * m_length;
      T* first_target = m_data + (first_row + row) * m_row_step;
      T* second_target = first_target + gap * m_row_step;
      BLOCKWISE_NO_UNROLL
      for (int cell = 0; cell < m_length; ++cell) {
        const UnsignedOf<T> pair[]{bits[cell], bits[cell + gap * m_length]};
        T samples[together];
        scalar::to_samples<TeamTable<T>>(m_law, pair, samples);
        *first_target = samples[0];
        *second_target = samples[1];
        first_target += m_cell_step;
        second_target += m_cell_step;
      }
    }
    team.barrier();
  }

private:
  /// Whole sweeps of the team, if the tile holds one.
  static int team_rows(int length) {
    const int most = tile_samples / length;
    return most >= sweep_rows ? most / sweep_rows * sweep_rows : most;
  }

  T* m_data;
  Seed m_seed;
  RoundKeys m_keys;
  Law m_law;
  int m_length;
  int m_rows;
  int m_team_rows;
  int64_t m_cell_step;
  int64_t m_row_step;
};

} // namespace blockwise::detail::device
