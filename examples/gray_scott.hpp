// Gray-Scott reaction and diffusion in a thin spherical shell, which fills a tenth of its box. The
// functions take a grid of one process, or a rank's part of a distributed one.
#pragma once

#include <blockwise/sparse_grid.hpp>

#include <cstdio>

namespace gray_scott {

using Exec = Kokkos::DefaultExecutionSpace;
using Grid = blockwise::SparseGrid<Exec, 3, float, float>;
enum { U, V };

constexpr int radius = 40;
constexpr int thickness = 3;
constexpr float feed = 0.037F;
constexpr float kill = 0.06F;
constexpr blockwise::CellBox<3> whole{{-radius, -radius, -radius}, {radius, radius, radius}};

/// Inserts the cells of the shell that lie in a box.
inline void seed(const Exec& exec, const Grid::Editor& editor, const blockwise::CellBox<3>& box) {
  const blockwise::Coord<3> corner = box.lower;
  const blockwise::Coord<3> size = box.upper - box.lower;
  Kokkos::parallel_for(
      "seed", Kokkos::RangePolicy<Exec>(exec, 0, size[0] * size[1] * size[2]),
      KOKKOS_LAMBDA(int i) {
        const int x = corner[0] + i % size[0];
        const int y = corner[1] + i / size[0] % size[1];
        const int z = corner[2] + i / size[0] / size[1];
        const int square = x * x + y * y + z * z;
        if (square < radius * radius && square >= (radius - thickness) * (radius - thickness)) {
          const bool is_seed = x * x + y * y < 36;
          editor.insert({x, y, z}, is_seed ? 0.5F : 1.0F, is_seed ? 0.25F : 0.0F);
        }
      });
}

/// Nothing flows to or from an absent cell.
template <int P> KOKKOS_INLINE_FUNCTION float laplacian(const Grid::Neighbourhood& cell) {
  const auto flow = [&](int x, int y, int z) {
    return cell.contains(x, y, z) ? cell.get<P>(x, y, z) - cell.get<P>() : 0;
  };
  return flow(-1, 0, 0) + flow(1, 0, 0) + flow(0, -1, 0) + flow(0, 1, 0) + flow(0, 0, -1) +
         flow(0, 0, 1);
}

struct Step {
  KOKKOS_FUNCTION void operator()(const Grid::Neighbourhood& cell, float& u, float& v) const {
    const float reaction = u * v * v;
    u += 0.14F * laplacian<U>(cell) - reaction + feed * (1 - u);
    v += 0.07F * laplacian<V>(cell) + reaction - (feed + kill) * v;
  }
};

struct CountReacting {
  KOKKOS_FUNCTION void operator()(const Grid::Cell& cell, std::uint64_t& sum) const {
    sum += cell.get<V>() > 0.1F;
  }
};

/// Depends on every bit of every cell, but not on their order.
struct Checksum {
  KOKKOS_FUNCTION void operator()(const Grid::Cell& cell, std::uint64_t& sum) const {
    const float values[] = {cell.get<U>(), cell.get<V>()};
    std::uint64_t hash = 0;
    memcpy(&hash, values, sizeof(hash));
    for (const int along : cell.index().at) {
      hash = (hash ^ hash >> 29) * 0x9E3779B97F4A7C15U + along;
    }
    sum += hash;
  }
};

template <class Term, class AnyGrid> std::uint64_t sum_of(const Exec& exec, const AnyGrid& grid) {
  std::uint64_t sum = 0;
  grid.reduce_cells(exec, Term(), sum);
  return sum;
}

inline void print(long long cells, long long seeded, long long reacting,
                  unsigned long long checksum) {
  std::printf("%lld cells; the reaction has spread from %lld to %lld; checksum %016llx\n", cells,
              seeded, reacting, checksum);
}

} // namespace gray_scott
