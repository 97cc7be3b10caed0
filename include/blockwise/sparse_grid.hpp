/// A block map with signed coordinates in 1 to 3 dimensions, and stencils over its active cells.
#pragma once

#include <blockwise/block_map.hpp>
#include <blockwise/detail/sparse/grid_kernels.hpp>
#include <blockwise/detail/sparse/host_stencil.hpp>

#if defined(BLOCKWISE_DEVICE_COMPILER)
#include <blockwise/detail/sparse/device_stencil.hpp>
#endif

namespace blockwise {

/// A grid whose blocks have `Edge` cells along each axis. It has all the calls of a `BlockMap`,
/// with a `Coord` as the index.
template <class Space, int Dim, int Edge, class... Types>
class BasicSparseGrid : public BasicBlockMap<typename Space::memory_space,
                                             detail::sparse::GridIndexing<Dim, Edge>, Types...> {
  using Indexing = detail::sparse::GridIndexing<Dim, Edge>;
  using Map = BasicBlockMap<typename Space::memory_space, Indexing, Types...>;
  using Blocks = typename Map::Blocks;
  template <class Exec> using Checked = typename Map::template Checked<Exec>;
  template <class Exec> using Topology = detail::sparse::Topology<Checked<Exec>>;

public:
  static constexpr int dim = Dim;
  static constexpr int edge = Edge;

  /// Coordinates run from minus this to before it: all of `int`, but 2^20 blocks in 3 dimensions. A
  /// cell beyond reads as absent, and an edit of one makes the flush throw.
  static constexpr std::int64_t coordinate_limit = Indexing::lattice().limit();

  using Neighbourhood = SparseNeighbourhood<Blocks>;
  using Message = Kokkos::View<std::uint8_t*, typename Space::memory_space>;
  using typename Map::Editor;

  using Map::Map;

  /// Calls `stencil(neighbourhood, results...)` for each active cell, with a reference for each of
  /// the properties `P`, which starts at the cell's value. All reads see the values from before
  /// this call, so it may read what it writes. For that the grid keeps a second array of each `P`.
  template <int... P, class Exec, class Stencil>
  void apply_stencil(const Exec& exec, const Stencil& stencil) {
    if constexpr (sizeof...(P) == 0) {
      apply_stencil<0>(exec, stencil);
    } else if constexpr (detail::runs_on_host<Exec>) {
      run_stencil<detail::sparse::HostStencil<Blocks, Stencil, P...>, P...>(exec, stencil);
    } else {
      run_stencil<detail::sparse::DeviceStencil<Blocks, Stencil, P...>, P...>(exec, stencil);
    }
  }

  // A reach here has a radius of at most the block's edge, and at most 16.

  /// Sets a bit of the integer property `P` in each active cell that has an absent cell within
  /// reach, and clears it in the others.
  template <int P, class Exec> void tag_boundary(const Exec& exec, Reach reach, int bit = 0) {
    using Flags = typename Map::template Value<P>;
    static_assert(std::is_integral_v<Flags> && !std::is_same_v<Flags, bool>,
                  "Tags go in a property that is an integer.");
    if (bit < 0 || bit >= int(8 * sizeof(Flags))) {
      detail::fail(__func__, "the property has ", 8 * sizeof(Flags), " bits, so no bit ", bit);
    }
    const std::uint32_t* tagged = Topology<Exec>::boundary(exec, this->store(), reach);
    this->for_each_active(
        "blockwise::sparse::tag_boundary", exec,
        detail::sparse::TagCells<Flags>{this->blocks().values.template of<P>(), tagged, bit});
  }

  /// Makes each cell within reach of an active one active, with the backgrounds. Fences.
  template <class Exec> void dilate(const Exec& exec, Reach reach) {
    Topology<Exec>::dilate(exec, this->store(), reach);
  }

  /// The smallest box around the active cells; all zeros if there are none. Fences.
  template <class Exec> [[nodiscard]] CellBox<Dim> bounds(const Exec& exec) const {
    return detail::sparse::box_of<Dim>(__func__, Topology<Exec>::bounds(exec, this->store()));
  }

  /// Erases the cells in a box. Fences.
  template <class Exec> void remove(const Exec& exec, const CellBox<Dim>& box) {
    detail::sparse::Removal<Exec>::erase_marked(exec, this->store(), inside(exec, box));
  }

  /// Writes the active cells in a box to the start of `message`, which it replaces if that is too
  /// small, and returns how many bytes they take. Fences.
  template <class Exec>
  std::size_t pack(const Exec& exec, const CellBox<Dim>& box, Message& message) const {
    return detail::sparse::Packing<Exec>::pack(exec, this->store(), inside(exec, box), message);
  }

  template <class Exec>
  [[nodiscard]] Message pack(const Exec& exec, const CellBox<Dim>& box) const {
    Message message;
    pack(exec, box, message);
    return message;
  }

  // The next calls insert, and take the operations of a flush. Like `edit`, they fence, and refuse
  // to start while edits are staged.

  /// Inserts the cells of a message, moved by `shift`. It may come from a grid of any block edge.
  template <class Exec, class... Operations>
  void unpack(const Exec& exec, const typename Message::const_type& message,
              const Coord<Dim>& shift = {}, const Operations&... operations) {
    this->apply(exec, stage_message(exec, message, shift), operations...);
    exec.fence();
  }

  /// Inserts the active cells in a box of `source`, which may be this grid, moved by `shift`.
  template <class Exec, class SourceSpace, int SourceEdge, class... Operations>
  void copy_from(const Exec& exec,
                 const BasicSparseGrid<SourceSpace, Dim, SourceEdge, Types...>& source,
                 const CellBox<Dim>& box, const Coord<Dim>& shift = {},
                 const Operations&... operations) {
    unpack(exec, source.pack(exec, box), shift, operations...);
  }

  /// Gives cell `origin + {i, j, k}` the value `dense(i, j, k)` if `wanted(value)`, and leaves all
  /// other cells alone.
  template <int P = 0, class Exec, class View, class Predicate>
  void from_dense(const Exec& exec, const View& dense, const Coord<Dim>& origin,
                  const Predicate& wanted) {
    detail::check_reachable<Exec, View>();
    using Dense = detail::sparse::DenseBlocks<Indexing, View>;
    const Dense blocks(dense, origin);
    for (int axis = 0; axis < Dim; ++axis) {
      const std::int64_t end = origin[axis] + std::int64_t(dense.extent(axis));
      if (origin[axis] < -coordinate_limit || end > coordinate_limit) {
        detail::fail(__func__, "along axis ", axis, " the View reaches from ", origin[axis], " to ",
                     end, ", beyond the limit of ", coordinate_limit);
      }
    }
    constexpr std::int64_t batch = (1 << 26) / Map::block_size; // bounds the working memory
    for (std::int64_t first = 0; first < blocks.count(); first += batch) {
      this->edit(
          exec,
          [&](const Editor& editor) {
            detail::sparse::for_each_part("blockwise::sparse::from_dense", exec,
                                          std::min(batch, blocks.count() - first), Map::block_size,
                                          detail::sparse::FromDense<P, Editor, Dense, Predicate>{
                                              editor, blocks, wanted, first});
          },
          AnyOrder{Replace()}); // no two compete
    }
  }

  /// Takes the values that differ from the background.
  template <int P = 0, class Exec, class View>
  void from_dense(const Exec& exec, const View& dense, const Coord<Dim>& origin = {}) {
    from_dense<P>(exec, dense, origin,
                  detail::sparse::DiffersFrom<typename Map::template Value<P>>{
                      this->template background<P>()});
  }

  /// Sets `dense(i, j, k)` to cell `origin + {i, j, k}`, or to the background.
  template <int P = 0, class Exec, class View>
  void to_dense(const Exec& exec, const View& dense, const Coord<Dim>& origin = {}) const {
    detail::check_reachable<Checked<Exec>, View>();
    using Dense = detail::sparse::DenseBlocks<Indexing, View>;
    const Dense blocks(dense, origin);
    detail::sparse::for_each_part(
        "blockwise::sparse::to_dense", exec, blocks.count(), Map::block_size,
        detail::sparse::ToDense<P, Blocks, Dense>{this->blocks(), blocks});
  }

  /// Writes the active cells as a `.vtu` file, which ParaView opens. Fences.
  template <class Exec>
  void write_vtk(const Exec& exec, const std::string& path, const VtkOptions& options = {}) const {
    detail::sparse::Packing<Checked<Exec>>::write_vtk(exec, this->store(), path, options);
  }

protected:
  template <class Exec>
  detail::sparse::Tally stage_message(const Exec& exec, const typename Message::const_type& message,
                                      const Coord<Dim>& shift) {
    const detail::sparse::PackedCells cells = detail::sparse::Packing<Checked<Exec>>::open(
        "unpack", exec, this->store(), message.data(), message.size());
    this->reserve_edits(exec, cells.numbering.count);
    return this->stage_with(exec, [&](const Editor& editor) {
      detail::sparse::UnpackCells<Editor, Blocks, typename Map::Properties>(editor, cells, shift)
          .launch(exec, cells);
    });
  }

private:
  friend struct detail::sparse::Access;

  template <class Kernel, int... P, class Exec, class Stencil>
  void run_stencil(const Exec& exec, const Stencil& stencil) {
    static_assert(detail::sparse::are_distinct<P...>, "A stencil names a property twice.");
    auto& store = this->store();
    Kernel kernel{
        this->blocks(), {}, Topology<Exec>::neighbours(exec, store), stencil, store.block_count};
    ((kernel.results.at[P] = detail::sparse::Slots<Exec>::spare_values(exec, store, P)), ...);
    kernel.launch("blockwise::sparse::stencil", exec);
    (std::swap(store.pool.values[P], store.cache.spare_values[P]), ...);
  }

  template <class Exec>
  const std::uint32_t* inside(const Exec& exec, const CellBox<Dim>& box) const {
    return Topology<Exec>::inside(exec, this->store(), detail::sparse::region_of(box));
  }
};

/// With blocks of 256, 16 x 16 or 8 x 8 x 8 cells.
template <class Space, int Dim, class... Types>
using SparseGrid =
    BasicSparseGrid<typename Space::memory_space, Dim, detail::sparse::default_edge(Dim), Types...>;

} // namespace blockwise
