// Arrays of rank 3 in any layout, laid over flat memory.
#pragma once

#include "spaces.hpp"

#include <array>

namespace bench {

struct Grid {
  std::array<std::int64_t, 3> extents;
  bool left = false;
  int halo = 0;    ///< cells around it on every side
  int spacing = 1; ///< between cells along the fastest axis

  static Grid flat(std::int64_t size) { return {{1, 1, size}}; }

  [[nodiscard]] std::int64_t size() const { return extents[0] * extents[1] * extents[2]; }
  [[nodiscard]] std::int64_t padded(int axis) const { return extents[axis] + halo + halo; }
  [[nodiscard]] std::int64_t span() const { return spacing * padded(0) * padded(1) * padded(2); }

  /// With `--small`, long axes are cut.
  [[nodiscard]] Grid to_run() const {
    Grid grid = *this;
    for (auto& extent : grid.extents) {
      extent = options().small ? std::min<std::int64_t>(extent, 40) : extent;
    }
    return grid;
  }

  template <class Memory> [[nodiscard]] auto view(const Memory& memory) const {
    Kokkos::LayoutStride layout;
    std::int64_t stride = spacing;
    auto* first = memory.data();
    for (int i = 0; i < 3; ++i) {
      const int axis = left ? i : 2 - i;
      layout.dimension[axis] = extents[axis];
      layout.stride[axis] = stride;
      first += halo * stride;
      stride *= padded(axis);
    }
    return Kokkos::View<typename Memory::value_type***, Kokkos::LayoutStride,
                        typename Memory::memory_space>(first, layout);
  }
};

template <class View> auto value_at(const View& view, std::size_t i, std::size_t j, std::size_t k) {
  typename View::non_const_value_type value{};
  Kokkos::deep_copy(value, Kokkos::subview(view, i, j, k));
  return value;
}

/// Fails the case unless the View's first and last cell, and some between them, have the value
/// `expected(i, j, k)`. Fetching gigabytes from a GPU would take longer than all the timing.
template <class View, class Expected>
void require_cells(const View& view, const Expected& expected) {
  constexpr std::size_t gaps = 499;
  for (std::size_t n = 0; n <= gaps; ++n) {
    const std::size_t cell = (view.size() - 1) * n / gaps;
    const std::size_t k = cell % view.extent(2);
    const std::size_t j = cell / view.extent(2) % view.extent(1);
    const std::size_t i = cell / view.extent(2) / view.extent(1);
    require(value_at(view, i, j, k) == expected(i, j, k), "the result differs from the host's");
  }
}

} // namespace bench
