/// A sparse grid whose cells are shared out among the ranks of a communicator, in boxes of blocks.
#pragma once

#include <blockwise/detail/mpi/distribution.hpp>
#include <blockwise/sparse_grid.hpp>

namespace blockwise {

/// All ranks give the same `halo` and `periodic`.
template <int Dim> struct Decomposition {
  /// This rank's cells. Its corners are multiples of the block's edge, unless it is empty.
  CellBox<Dim> box;
  /// What a rank sees around its box: across the faces, or across the edges and corners too.
  Reach halo = Reach::box(1);
  /// The axes along which the smallest box around those of all ranks repeats.
  std::array<bool, Dim> periodic{};
  /// Hands MPI the GPU's memory instead of the host's. MPI must be built for that.
  bool gpu_aware = false;
};

/// Each rank holds the cells of its box, and a halo: copies of the cells around that. Loops, counts
/// and stencils take this rank's own cells only, while reads by coordinate see the halo as well.
///
/// All ranks make the collective calls, in one order; an error in one is thrown on all. Making and
/// destroying the grid is collective. The calls are those of a `SparseGrid`, but where noted.
template <class Space, int Dim, int Edge, class... Types>
class BasicDistributedGrid
    : private BasicSparseGrid<typename Space::memory_space, Dim, Edge, Types...> {
  using Local = BasicSparseGrid<typename Space::memory_space, Dim, Edge, Types...>;
  template <class Exec>
  using Own = typename detail::sparse::OwnerOf<typename Space::memory_space, Exec>::Type;
  template <class Exec> using Distributing = detail::sparse::Distributing<Own<Exec>>;

public:
  using Local::block_size;
  using Local::coordinate_limit;
  using Local::dim;
  using Local::edge;
  using typename Local::Block;
  using typename Local::Cell;
  using typename Local::Editor;
  using typename Local::Index;
  using typename Local::memory_space;
  using typename Local::Message;
  using typename Local::Neighbourhood;
  using typename Local::Reader;
  using typename Local::Updater;
  template <int P = 0> using Value = typename Local::template Value<P>;

  /// An empty grid. The boxes must not overlap, but may leave gaps.
  template <class Exec>
  BasicDistributedGrid(const Exec& exec, MPI_Comm communicator,
                       const Decomposition<Dim>& decomposition, const Types&... backgrounds)
      : BasicDistributedGrid(exec, detail::Communicator("DistributedGrid", communicator),
                             decomposition, backgrounds...) {}

  /// With backgrounds of zero.
  template <class Exec>
  BasicDistributedGrid(const Exec& exec, MPI_Comm communicator,
                       const Decomposition<Dim>& decomposition)
      : BasicDistributedGrid(exec, communicator, decomposition, Types{}...) {}

  /// A rank's share of `whole`, which is first widened to whole blocks.
  [[nodiscard]] static CellBox<Dim> even_box(const CellBox<Dim>& whole, int rank, int rank_count) {
    return detail::sparse::box_of<Dim>(
        __func__, detail::sparse::even_part(detail::sparse::GridIndexing<Dim, Edge>::lattice(),
                                            detail::sparse::region_of(whole), rank, rank_count));
  }

  // Collective calls.

  /// Copies the properties `P`, or with none all, into the neighbours' halos. After cells have come
  /// or gone on any rank, the halo is empty until this call, which then makes a plan and copies all
  /// properties. Fences, but the halo is written in the order of `exec`.
  template <int... P, class Exec> void exchange_halos(const Exec& exec) {
    static_assert(((P >= 0 && P < int(sizeof...(Types))) && ...), "The grid has no such property.");
    detail::sparse::PropertySet chosen;
    (chosen.set(P), ...);
    detail::sparse::Halos<Own<Exec>>::exchange(exec, *m_distribution, this->store(),
                                               chosen.any() ? chosen : ~chosen);
  }

  // Any rank may edit any cell, with the result that a single grid would have. An insert into no
  // rank's box throws; then all ranks drop their edits, and the cells are as they were.

  template <class Exec, class... Operations>
  void flush(const Exec& exec, const Operations&... operations) {
    deliver(exec, [&] { return this->staged_edits(exec); }, operations...);
  }

  /// Some ranks may call `stage` more often than others, so it must not communicate.
  template <class Exec, class Stage, class... Operations>
  void edit(const Exec& exec, const Stage& stage, const Operations&... operations) {
    deliver(exec, [&] { return this->stage_with(exec, stage); }, operations...);
  }

  template <class Exec, class Cells, class Values, class... Operations>
  void insert(const Exec& exec, const Cells& indices, const Values& values,
              const Operations&... operations) {
    deliver(exec, [&] { return this->stage_inserts(exec, indices, values); }, operations...);
  }

  template <int P, class Exec, class Cells, class Values, class Operation = Replace>
  void insert(const Exec& exec, const Cells& indices, const Values& values,
              const Operation& operation = {}) {
    deliver(
        exec, [&] { return this->template stage_property<P>(exec, indices, values); },
        Local::template only_on<P>(operation));
  }

  template <class Exec, class Cells> void erase(const Exec& exec, const Cells& indices) {
    deliver(exec, [&] { return this->stage_erasures(exec, indices); });
  }

  /// A rank without a message passes an empty View.
  template <class Exec, class... Operations>
  void unpack(const Exec& exec, const typename Message::const_type& message,
              const Coord<Dim>& shift = {}, const Operations&... operations) {
    deliver(
        exec,
        [&] {
          return message.size() > 0 ? this->stage_message(exec, message, shift)
                                    : this->stage_with(exec, [](const Editor& /*editor*/) {});
        },
        operations...);
  }

  /// The View must lie within this rank's box. A predicate may follow.
  template <int P = 0, class Exec, class View, class... Predicate>
  void from_dense(const Exec& exec, const View& dense, const Coord<Dim>& origin,
                  const Predicate&... wanted) {
    change(exec, [&] {
      const CellBox<Dim> own = box();
      for (int axis = 0; axis < Dim && dense.size() > 0; ++axis) {
        const std::int64_t end = origin[axis] + std::int64_t(dense.extent(axis));
        if (origin[axis] < own.lower[axis] || end > own.upper[axis]) {
          detail::fail("from_dense", "along axis ", axis, " the View reaches from ", origin[axis],
                       " to ", end, ", but the box only from ", own.lower[axis], " to ",
                       own.upper[axis]);
        }
      }
      Local::template from_dense<P>(exec, dense, origin, wanted...);
    });
  }

  /// Cells grow into other ranks' boxes, but not into gaps. The halo must cover the reach.
  template <class Exec> void dilate(const Exec& exec, Reach reach) {
    Distributing<Exec>::dilate(exec, *m_distribution, this->store(), reach);
  }

  // Each rank erases cells of its own.
  template <class Exec, class Predicate> void prune(const Exec& exec, const Predicate& doomed) {
    change(exec, [&] { Local::prune(exec, doomed); });
  }
  template <class Exec> void remove(const Exec& exec, const CellBox<Dim>& doomed) {
    change(exec, [&] { Local::remove(exec, doomed); });
  }
  template <class Exec> void clear(const Exec& exec) {
    change(exec, [&] { Local::clear(exec); });
  }

  /// Room for this rank's blocks and those of its halo.
  template <class Exec> void reserve_blocks(const Exec& exec, std::int64_t count) {
    change(exec, [&] { Local::reserve_blocks(exec, count); });
  }
  /// The buffers of the messages stay.
  template <class Exec> void shrink_to_fit(const Exec& exec) {
    change(exec, [&] { Local::shrink_to_fit(exec); });
  }

  /// Of all ranks.
  template <class Exec> [[nodiscard]] std::int64_t total_cell_count(const Exec& exec) const {
    return Distributing<Exec>::total_cell_count(exec, *m_distribution, this->store());
  }

  // Calls of one rank.

  /// The halo keeps the values of the last exchange. Throws unless `has_halo()`.
  template <int... P, class Exec, class Stencil>
  void apply_stencil(const Exec& exec, const Stencil& stencil) {
    require_halo(__func__);
    Local::template apply_stencil<P...>(exec, stencil);
  }

  /// Throws unless `has_halo()`, and the halo covers the reach.
  template <int P, class Exec> void tag_boundary(const Exec& exec, Reach reach, int bit = 0) {
    require_halo(__func__);
    m_distribution->partition.check_covers(__func__, reach);
    Local::template tag_boundary<P>(exec, reach, bit);
  }

  using Local::background;
  using Local::block_capacity;
  using Local::block_count;
  using Local::bounds;
  using Local::cell_count;
  using Local::cells;
  using Local::discard_edits;
  using Local::editor;
  using Local::for_each_block;
  using Local::for_each_cell;
  using Local::gather;
  using Local::get;
  using Local::pack;
  using Local::reader;
  using Local::reduce_cells;
  using Local::reserve_edits;
  using Local::reserved_edits;
  using Local::save;
  using Local::scatter;
  using Local::to_dense;
  using Local::updater;
  using Local::write_vtk;

  [[nodiscard]] CellBox<Dim> box() const {
    return detail::sparse::box_of<Dim>(__func__, m_distribution->partition.own);
  }
  /// The rank whose box holds the cell or a periodic image of it, or -1.
  [[nodiscard]] int owner_of(const Coord<Dim>& cell) const {
    return m_distribution->partition.owner_of(detail::sparse::point_of(cell));
  }
  /// Whether there has been an exchange since cells last came or went. Alike on all ranks.
  [[nodiscard]] bool has_halo() const { return m_distribution->has_plan; }
  /// With the halo, the plan and the buffers.
  [[nodiscard]] std::size_t bytes() const { return Local::bytes() + m_distribution->bytes(); }

private:
  template <class Exec>
  BasicDistributedGrid(const Exec& exec, detail::Communicator&& ranks,
                       const Decomposition<Dim>& decomposition, const Types&... backgrounds)
      : Local(local_part(exec, ranks, backgrounds...)),
        m_distribution(Distributing<Exec>::create(exec, std::move(ranks), this->store().schema,
                                                  detail::sparse::region_of(decomposition.box),
                                                  decomposition.halo, decomposition.periodic.data(),
                                                  decomposition.gpu_aware)) {}

  template <class Exec>
  static Local local_part(const Exec& exec, const detail::Communicator& ranks,
                          const Types&... backgrounds) {
    std::optional<Local> part;
    ranks.together([&] { part.emplace(exec, backgrounds...); });
    return std::move(*part); // NOLINT(bugprone-unchecked-optional-access): or it has thrown
  }

  template <class Exec, class Stage, class... Operations>
  void deliver(const Exec& exec, const Stage& stage, const Operations&... operations) {
    detail::sparse::Routing<Own<Exec>>::flush(
        exec, *m_distribution, this->store(), stage,
        [&](const detail::sparse::Tally& tally) { this->apply(exec, tally, operations...); });
  }

  template <class Exec> void change(const Exec& exec, const std::function<void()>& work) {
    Distributing<Exec>::change(exec, *m_distribution, this->store(), work);
  }

  void require_halo(const char* function) const {
    if (!has_halo()) {
      detail::fail(function, "the halo is empty since cells came or went; call exchange_halos");
    }
  }

  std::unique_ptr<detail::sparse::Distribution> m_distribution;
};

/// With the blocks of a `SparseGrid`.
template <class Space, int Dim, class... Types>
using DistributedGrid = BasicDistributedGrid<typename Space::memory_space, Dim,
                                             detail::sparse::default_edge(Dim), Types...>;

} // namespace blockwise
