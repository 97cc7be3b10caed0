// Where the cells around a cell lie: in the neighbouring blocks, or in a padded copy of its own.
#pragma once

#include <blockwise/detail/backend/memory_hints.hpp>
#include <blockwise/detail/sparse/blocks.hpp>

namespace blockwise::detail::sparse {

/// A step or place whose missing axes are zero. It has no array, which compilers would be slow to
/// take apart.
struct Triple {
  int x = 0;
  int y = 0;
  int z = 0;

  template <int Dim> BLOCKWISE_INLINE static Triple of(const Coord<Dim>& step) {
    return {step[0], Dim > 1 ? step[1 % Dim] : 0, Dim > 2 ? step[2 % Dim] : 0};
  }
  [[nodiscard]] BLOCKWISE_INLINE bool is_within(int radius) const {
    const unsigned span = 2 * radius;
    return unsigned(x) + radius <= span && unsigned(y) + radius <= span &&
           unsigned(z) + radius <= span;
  }
  /// Whether this is at most one cell along one axis.
  [[nodiscard]] BLOCKWISE_INLINE bool is_in_star() const {
    return is_within(1) && int(x != 0) + int(y != 0) + int(z != 0) <= 1;
  }
};

/// A cell, by its block and its place in that.
template <class Blocks> struct Place {
  static constexpr int edge_bits = Blocks::Indexing::lattice().edge_bits;
  static constexpr int edge = 1 << edge_bits;
  static constexpr int neighbour_count = Blocks::Indexing::lattice().neighbour_count();

  const Blocks& blocks;
  const int* neighbours; ///< of all blocks
  int slot;
  Triple within;

  BLOCKWISE_INLINE static Triple within_block(int offset) {
    constexpr int dim = Blocks::Indexing::dim;
    return {offset & (edge - 1), dim > 1 ? offset >> edge_bits & (edge - 1) : 0,
            dim > 2 ? offset >> 2 * edge_bits : 0};
  }

  /// The number of the cell a step away, which is in slot -1 if its block is absent.
  [[nodiscard]] BLOCKWISE_INLINE int64_t cell_at(Triple step) const {
    if (!step.is_within(edge)) {
      return far_cell_at(step);
    }
    const int direction =
        crossed(within.x, step.x) + 3 * crossed(within.y, step.y) + 9 * crossed(within.z, step.z);
    const int other = neighbours[int64_t(slot) * neighbour_count + neighbour_count / 2 + direction];
    // A block is its own neighbour too. That load is spared only where a GPU's compiler can tell.
    const bool along_line = step.x == 0 && (Blocks::Indexing::dim < 3 || step.y == 0);
    // Summed in 64 bits, so that the compiler can move constant terms into the instructions.
    return Blocks::cell_in(along_line && direction == 0 ? slot : other, 0) +
           wrapped(within.x, step.x) + wrapped(within.y, step.y) * edge +
           wrapped(within.z, step.z) * edge * edge;
  }

private:
  BLOCKWISE_INLINE static int crossed(int along, int step) {
    return step == 0 ? 0 : (along + step) >> edge_bits;
  }
  BLOCKWISE_INLINE static int64_t wrapped(int along, int step) {
    return step == 0 ? along : (along + step) & (edge - 1);
  }

  [[nodiscard]] BLOCKWISE_INLINE int64_t far_cell_at(Triple step) const {
    constexpr Lattice lattice = Blocks::Indexing::lattice();
    const Point corner = lattice.cell_at(blocks.table.keys[slot], 0);
    return blocks.find(
        lattice.address_of({corner.at[0] + within.x + step.x, corner.at[1] + within.y + step.y,
                            corner.at[2] + within.z + step.z}));
  }
};

/// What a stencil has read so far. In straight code the compiler knows, and nothing is left of
/// this.
struct Reads {
  static constexpr int beyond_star = 31;
  BLOCKWISE_INLINE static constexpr int bit_of(int property) { return property % beyond_star; }

  uint32_t& bits;
  int64_t cell_ahead = 0; ///< what a GPU fetches of each property, for a later thread

  template <class T>
  BLOCKWISE_INLINE void note(int property, [[maybe_unused]] const T* values) const {
#if defined(BLOCKWISE_DEVICE_PASS)
    if (!get_bit(bits, bit_of(property))) {
      fetch_early(values + cell_ahead);
    }
#endif
    set_bit(bits, bit_of(property));
  }
};

/// Element `index` of an array whose bytes were written as another type.
template <class T> BLOCKWISE_INLINE T value_from(const void* array, int64_t index) {
  T value;
  __builtin_memcpy(&value, static_cast<const char*>(array) + index * int64_t(sizeof(T)), sizeof(T));
  return value;
}

/// The results for one property along a line of cells.
template <int P, class T, int Length> struct Line {
  T at[Length];
};

/// A block with two layers of the cells around it, in one array, so that a CPU can load vectors at
/// any step.
template <class Blocks> struct Padded {
  static constexpr int dim = Blocks::Indexing::dim;
  static constexpr int halo = 2;
  static constexpr int edge = Place<Blocks>::edge;
  static constexpr int side = edge + 2 * halo;
  static constexpr int size = side * (dim > 1 ? side : 1) * (dim > 2 ? side : 1);

  BLOCKWISE_INLINE static constexpr int distance(Triple step) {
    return step.x + (dim > 1 ? step.y * side : 0) + (dim > 2 ? step.z * side * side : 0);
  }
  BLOCKWISE_INLINE static constexpr int place_of(Triple within) {
    return distance(within) + distance({halo, halo, halo});
  }

  /// Calls `copy(pair, cell, count)` for the three stretches of cells in each row, which start at
  /// place `2 * pair`. With `Star`, it leaves out those that no step in a star reaches.
  template <bool Star, class Copy>
  static void for_each_stretch(const int* neighbours, int slot, const Copy& copy) {
    for_each_row<Star>(
        neighbours, slot,
        [&](int64_t row, int64_t before, int64_t middle, int64_t after, bool with_ends) {
          copy(row * (side / 2) + halo / 2, middle, std::integral_constant<int, edge>());
          if (with_ends) {
            copy(row * (side / 2), before, std::integral_constant<int, halo>());
            copy(row * (side / 2) + (halo + edge) / 2, after, std::integral_constant<int, halo>());
          }
        });
  }

  template <bool Star, class Visit>
  static void for_each_row(const int* neighbours, int slot, const Visit& visit) {
    constexpr int count = Place<Blocks>::neighbour_count;
    constexpr int bits = Place<Blocks>::edge_bits;
    constexpr int reach = Star ? 1 : halo;
    const int* around = neighbours + int64_t(slot) * count + count / 2;
    for (int64_t z = dim > 2 ? -reach : 0; z < (dim > 2 ? edge + reach : 1); ++z) {
      const auto visit_rows = [&](int step, int first, int end, bool with_ends) {
        const int* row = around + 9 * (z >> bits) + 3 * step;
        const int64_t plane = int64_t(z & (edge - 1)) * edge * edge;
        const int64_t before = Blocks::cell_in(row[-1], edge - halo) + plane;
        const int64_t middle = Blocks::cell_in(row[0], 0) + plane;
        const int64_t after = Blocks::cell_in(row[1], 0) + plane;
        for (int64_t y = first; y < end; ++y) {
          visit((dim > 1 ? y + step * edge + halo : 0) + (dim > 2 ? (z + halo) * side : 0),
                before + y * edge, middle + y * edge, after + y * edge, with_ends);
        }
      };
      if (Star && z >> bits != 0) {
        visit_rows(0, 0, edge, false);
        continue;
      }
      if constexpr (dim > 1) {
        visit_rows(-1, edge - reach, edge, !Star);
        visit_rows(1, 0, reach, !Star);
      }
      visit_rows(0, 0, dim > 1 ? edge : 1, true);
    }
  }
};

} // namespace blockwise::detail::sparse
