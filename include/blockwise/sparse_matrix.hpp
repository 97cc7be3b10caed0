/// A stencil over the active cells of a grid, as a matrix for Kokkos Kernels.
#pragma once

#include <blockwise/detail/sparse/assembly.hpp>
#include <blockwise/sparse_grid.hpp>

namespace blockwise {

/// Returns a `KokkosSparse::CrsMatrix` whose rows and columns are the active cells, in the order of
/// `gather` and `scatter`. A row has an entry `coefficient(neighbourhood, step)` for its own cell
/// and each active one within reach, in ascending columns. Fences.
template <class Matrix, class Exec, class Grid, class Coefficient>
[[nodiscard]] Matrix assemble(const Exec& exec, const Grid& grid, Reach reach,
                              const Coefficient& coefficient) {
  using namespace detail::sparse;
  using RowMap = typename Matrix::row_map_type::non_const_type;
  using Indices = typename Matrix::index_type::non_const_type;
  using Values = typename Matrix::values_type::non_const_type;
  using Own = typename OwnerOf<typename Grid::memory_space, Exec>::Type;
  detail::check_reachable<Exec, Values>();
  const detail::ProfilingRegion region("blockwise::sparse::assemble");

  auto& store = Access::store(grid);
  check_reach(__func__, store.schema.lattice, reach);
  using Blocks = decltype(Access::blocks(grid));
  const Couplings<Blocks> couplings{Access::blocks(grid), Topology<Own>::neighbours(exec, store),
                                    Slots<Own>::numbering(exec, store), reach};
  const std::int64_t rows = couplings.number.count;
  if (std::uint64_t(rows) >
      std::uint64_t(std::numeric_limits<typename Indices::value_type>::max())) {
    detail::fail(__func__, "the matrix's ordinal type cannot number ", rows, " cells");
  }

  const RowMap row_map(Kokkos::view_alloc(exec, "blockwise::sparse::row_map"), rows + 1);
  for_each_numbered("blockwise::sparse::count_entries", exec, couplings.number, store.word_count(),
                    CountEntries<Blocks, RowMap>{couplings, row_map});
  std::int64_t entries = 0;
  Kokkos::parallel_scan("blockwise::sparse::sum_entries", detail::index_range(exec, rows),
                        SumEntries<RowMap>{row_map}, entries);
  if (std::uint64_t(entries) >
      std::uint64_t(std::numeric_limits<typename RowMap::value_type>::max())) {
    detail::fail(__func__, "the matrix's size type cannot count ", entries, " entries");
  }

  const Indices columns(
      Kokkos::view_alloc(exec, Kokkos::WithoutInitializing, "blockwise::sparse::columns"), entries);
  const Values values(
      Kokkos::view_alloc(exec, Kokkos::WithoutInitializing, "blockwise::sparse::entries"), entries);
  for_each_numbered("blockwise::sparse::fill_entries", exec, couplings.number, store.word_count(),
                    FillEntries<Blocks, RowMap, Indices, Values, Coefficient>{
                        couplings, row_map, columns, values, coefficient});
  exec.fence();
  return Matrix("blockwise::sparse::matrix", rows, rows, entries, values, row_map, columns);
}

} // namespace blockwise
