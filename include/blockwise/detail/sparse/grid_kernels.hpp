// The kernels behind a grid's tags, messages and dense Views.
#pragma once

#include <blockwise/detail/sparse/map_kernels.hpp>
#include <blockwise/detail/sparse/store.hpp>

#include <algorithm>

namespace blockwise::detail::sparse {

template <class Blocks, class Stencil, int... P> struct DeviceStencil;

template <int First, int... Rest>
inline constexpr bool are_distinct = ((First != Rest) && ...) && are_distinct<Rest...>;
template <int Only> inline constexpr bool are_distinct<Only> = true;

template <class T> struct TagCells {
  T* flags;
  const uint32_t* tagged;
  int bit;

  BLOCKWISE_INLINE void operator()(int64_t cell) const {
    clear_bit(flags[cell], bit);
    if (is_active(tagged, cell)) {
      set_bit(flags[cell], bit);
    }
  }
};

/// Stages many inserts into one block on a CPU, several times faster than one by one.
struct BlockInserts {
  /// `P` are all properties, or one.
  template <int... P, class Editor>
  static void stage(const Editor& editor, const Address& block, const std::uint16_t* offsets,
                    int count, const typename Editor::template Type<P>*... values) {
    const auto& directory = *editor.m_directory;
    const int action = sizeof...(P) == Editor::Values::count ? insert_all : (P + ...);
    directory.log.append_many(
        block, action, offsets, count, [&](uint32_t position, int first, int length) {
          (std::copy_n(values + first, length, directory.staged.template of<P>() + position), ...);
        });
  }
};

template <class Editor, class Blocks, class Properties> struct UnpackCells;

template <class Editor, class Blocks, int... P>
struct UnpackCells<Editor, Blocks, std::integer_sequence<int, P...>> {
  Editor editor;
  Lattice from;
  const uint64_t* keys;
  typename Blocks::Values values;
  typename Blocks::Index shift;

  UnpackCells(const Editor& own, const PackedCells& cells, const typename Blocks::Index& by)
      : editor(own), from(cells.lattice), keys(cells.keys),
        values{{const_cast<char*>(cells.values[P])...}}, shift(by) {}

  BLOCKWISE_INLINE void operator()(int64_t cell, int64_t number) const {
    const Lattice source{Blocks::Indexing::dim, from.block_bits, from.edge_bits};
    const Point point =
        source.cell_at(keys[cell >> source.block_bits], int(cell & (source.block_size() - 1)));

    typename Editor::Cell(editor, Blocks::Indexing::lattice().address_of(point_of(shift, point)))
        .insert(values.template of<P>()[number]...);
  }

  /// Whether each block of the message lands on one of the grid.
  [[nodiscard]] bool keeps_blocks() const {
    return from.block_bits == Blocks::Indexing::block_bits &&
           std::all_of(shift.at, shift.at + from.dim,
                       [&](int by) { return by % from.edge() == 0; });
  }

  void insert_block(int64_t block, const Numbering& numbering) const {
    constexpr Lattice lattice = Blocks::Indexing::lattice();
    const int64_t first_word = block * lattice.mask_words();
    std::uint16_t offsets[Blocks::block_size];
    int count = 0;
    for (int word = 0; word < lattice.mask_words(); ++word) {
      for (uint32_t left = numbering.masks[first_word + word]; left != 0; left &= left - 1) {
        offsets[count++] = std::uint16_t(word * 32 + trailing_zeros(left));
      }
    }
    BlockInserts::stage<P...>(
        editor, lattice.address_of(point_of(shift, lattice.cell_at(keys[block], 0))), offsets,
        count, values.template of<P>() + numbering.before_word[first_word]...);
  }

  template <class Exec> void launch(const Exec& exec, const PackedCells& cells) const {
    constexpr const char* label = "blockwise::sparse::unpack";
    if constexpr (runs_on_host<Exec>) {
      if (keeps_blocks()) {
        return for_each(label, exec, cells.block_count,
                        [&](int64_t block) { insert_block(block, cells.numbering); });
      }
    }
    for_each_numbered(label, exec, cells.numbering, cells.block_count * from.mask_words(), *this);
  }
};

/// A dense View as the blocks of a grid cut it.
template <class Indexing, class View> class DenseBlocks {
public:
  static constexpr int dim = Indexing::dim;
  static_assert(int(View::rank) == dim, "The View's rank must be the grid's dimension.");

  DenseBlocks(const View& view, const Coord<dim>& origin)
      : m_view(view), m_x_is_fastest(view.stride(0) <= view.stride(dim - 1)) {
    constexpr int edge = Indexing::lattice().edge();
    for (int axis = 0; axis < dim; ++axis) {
      const auto extent = int64_t(view.extent(axis));
      m_lead[axis] = origin[axis] & (edge - 1);
      m_corner[axis] = origin[axis] - m_lead[axis];
      m_blocks[axis] = extent == 0 ? 0 : ceil_div(m_lead[axis] + extent, edge);
      m_count *= m_blocks[axis];
    }
  }

  [[nodiscard]] int64_t count() const { return m_count; }

  /// Calls `visitor_for(address of the block)`, and what that returns as `visit(offset, value)` for
  /// a share of its cells, counted in the View's order, as far as the View has them.
  template <class VisitorFor>
  BLOCKWISE_INLINE void visit(int64_t block, Share share, const VisitorFor& visitor_for) const {
    constexpr Lattice lattice = Indexing::lattice();
    Point corner{};
    int64_t start[3] = {};
    BLOCKWISE_ALWAYS_UNROLL
    for (int axis = 0; axis < dim; ++axis) {
      const int64_t rest = axis + 1 < dim ? quotient(block, m_blocks[axis]) : 0;
      const int64_t along = (block - rest * m_blocks[axis]) * lattice.edge();
      corner.at[axis] = m_corner[axis] + along;
      start[axis] = along - m_lead[axis];
      block = rest;
    }
    bool is_whole = true;
    BLOCKWISE_ALWAYS_UNROLL
    for (int axis = 0; axis < dim; ++axis) {
      is_whole &= start[axis] >= 0 && start[axis] + lattice.edge() <= int64_t(m_view.extent(axis));
    }
    const auto visit = visitor_for(lattice.address_of(corner));
    if (!is_whole) {
      visit_cells<false>(start, share, m_x_is_fastest, visit);
    } else if (m_x_is_fastest) {
      visit_cells<true>(start, share, true, visit);
    } else {
      visit_cells<true>(start, share, false, visit);
    }
  }

private:
  template <bool Whole, class Visit>
  BLOCKWISE_INLINE void visit_cells(const int64_t* start, Share share, bool x_is_fastest,
                                    const Visit& visit) const {
    constexpr Lattice lattice = Indexing::lattice();
    BLOCKWISE_UNROLL_BY(4)
    for (int i = share.first; i < Indexing::block_size; i += share.step) {
      int64_t at[3] = {};
      int offset = 0;
      bool inside = true;
      BLOCKWISE_ALWAYS_UNROLL
      for (int axis = 0; axis < dim; ++axis) {
        const int along = lattice.along(x_is_fastest ? axis : dim - 1 - axis, i);
        offset |= along << (axis * lattice.edge_bits);
        at[axis] = start[axis] + along;
        inside &= Whole || uint64_t(at[axis]) < m_view.extent(axis);
      }
      if (inside) {
        visit(offset, m_view.access(at[0], at[1], at[2]));
      }
    }
  }

  /// A GPU divides 32 bits several times faster than 64.
  BLOCKWISE_INLINE static int64_t quotient(int64_t a, int64_t b) {
    return (a | b) >> 32 == 0 ? uint32_t(a) / uint32_t(b) : a / b;
  }

  View m_view;
  bool m_x_is_fastest;
  int m_lead[dim] = {};
  int64_t m_corner[dim] = {};
  int64_t m_blocks[dim] = {};
  int64_t m_count = 1;
};

template <int P, class Blocks, class Dense> struct ToDense {
  Blocks blocks;
  Dense dense;

  BLOCKWISE_INLINE void operator()(int64_t block, Share share) const {
    dense.visit(block, share, [&](const Address& corner) {
      const auto* cells = blocks.values.template of<P>() + blocks.find(corner);
      return [cells](int offset, auto&& value) { value = cells[offset]; };
    });
  }
};

template <int P, class Editor, class Dense, class Predicate> struct FromDense {
  Editor editor;
  Dense dense;
  Predicate wanted;
  int64_t first_block;

  using T = typename Editor::template Type<P>;

  BLOCKWISE_INLINE void operator()(int64_t block, Share share) const {
#if defined(BLOCKWISE_DEVICE_PASS)
    dense.visit(first_block + block, share, [this](const Address& corner) {
      return [this, corner](int offset, const auto& element) {
        const auto value = value_as<T>(element);
        if (wanted(value)) {
          typename Editor::Cell(editor, {corner.key, offset, corner.valid})
              .template insert<P>(value);
        }
      };
    });
#else
    constexpr int batch = int(clamp<std::size_t>(4096 / sizeof(T), 1, 512));
    std::uint16_t offsets[batch];
    T values[batch];
    int count = 0;
    Address address{};
    const auto stage = [&] {
      BlockInserts::stage<P>(editor, address, offsets, std::exchange(count, 0), values);
    };
    dense.visit(first_block + block, share, [&](const Address& corner) {
      address = corner;
      return [&](int offset, const auto& element) {
        const auto value = value_as<T>(element);
        offsets[count] = std::uint16_t(offset);
        values[count] = value;
        count += wanted(value) ? 1 : 0;
        if (count == batch) {
          stage();
        }
      };
    });
    stage();
#endif
  }
};

/// A NaN is like any other NaN here.
template <class T> struct DiffersFrom {
  T background;

  BLOCKWISE_INLINE bool operator()(const T& value) const {
    if constexpr (std::is_arithmetic_v<T>) {
      return value != background && !(is_nan(value) && is_nan(background));
    } else {
      bool differs = false;
      for (int i = 0; i < Components<T>::count; ++i) {
        differs |= DiffersFrom<typename Components<T>::Scalar>{background[i]}(value[i]);
      }
      return differs;
    }
  }
};

template <int Dim> Region region_of(const CellBox<Dim>& box) {
  return {point_of(box.lower), point_of(box.upper)};
}

template <int Dim> CellBox<Dim> box_of(const char* function, const Region& region) {
  CellBox<Dim> box{};
  for (int axis = 0; axis < Dim; ++axis) {
    if (region.upper.at[axis] > std::numeric_limits<int>::max()) {
      fail(function, "no box ends after the cell at ", region.upper.at[axis] - 1);
    }
    box.lower[axis] = int(region.lower.at[axis]);
    box.upper[axis] = int(region.upper.at[axis]);
  }
  return box;
}

} // namespace blockwise::detail::sparse
