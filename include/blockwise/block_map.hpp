/// A map from 64-bit cell indices to values, kept in dense blocks, that kernels can insert into.
///
/// Readers and Updaters end when the map next changes its cells, values or memory from the host; an
/// Editor lives as long as the map. Make all calls on one instance, or fence between instances, and
/// from one host thread at a time.
#pragma once

#include <blockwise/detail/sparse/map_kernels.hpp>
#include <blockwise/detail/sparse/merge.hpp>
#include <blockwise/detail/sparse/store.hpp>

#include <memory>

namespace blockwise {

/// More edits were staged than reserved. They are dropped, and the map is as it was.
class TooManyEdits : public Error {
public:
  TooManyEdits(std::int64_t needed, std::int64_t reserved)
      : Error("blockwise::flush: " + std::to_string(needed) + " edits were staged, but " +
              std::to_string(reserved) + " were reserved; call reserve_edits and stage them again"),
        m_needed(needed) {}

  [[nodiscard]] std::int64_t needed() const { return m_needed; }

private:
  std::int64_t m_needed;
};

/// What `BlockMap` and `SparseGrid` share. Each of `Types` is a property of every cell: a number, a
/// bool, or a `Kokkos::Array` of them.
template <class Memory, class Indexing, class... Types> class BasicBlockMap {
protected:
  using Blocks = detail::sparse::Blocks<Indexing, Types...>;
  using Properties = std::make_integer_sequence<int, sizeof...(Types)>;

public:
  static constexpr int block_size = Indexing::block_size;
  static_assert(block_size == 1 << Indexing::block_bits && block_size >= 64 && block_size <= 4096,
                "The cells of a block must number a power of two from 64 to 4096.");
  static_assert(sizeof...(Types) >= 1 && sizeof...(Types) <= detail::sparse::most_properties,
                "A map has 1 to 126 properties.");

  using memory_space = Memory;
  using Index = typename Indexing::Index;
  template <int P = 0> using Value = typename Blocks::template Type<P>;

  using Reader = SparseReader<Blocks>;
  using Updater = SparseUpdater<Blocks>;
  using Editor = SparseEditor<Indexing, Types...>;
  using Cell = SparseCell<Blocks>;
  using Block = SparseBlock<Blocks>;

  /// An empty map whose absent cells read as `backgrounds`.
  template <class Exec>
  explicit BasicBlockMap(const Exec& exec, const Types&... backgrounds)
      : m_store(std::make_unique<Store>(Slots<Exec>::create(
            exec, {Indexing::lattice(), {detail::sparse::property_with(backgrounds)...}}, 0))) {}

  /// With backgrounds of zero.
  template <class Exec, class = typename Exec::scratch_memory_space>
  explicit BasicBlockMap(const Exec& exec) : BasicBlockMap(exec, Types{}...) {}

  /// A copy of the flushed cells, in their order, from any memory space. Fences.
  template <class Exec, class From>
  BasicBlockMap(const Exec& exec, const BasicBlockMap<From, Indexing, Types...>& other)
      : m_store(std::make_unique<Store>(detail::sparse::copy_of<Memory>(exec, *other.m_store))) {}

  [[nodiscard]] Reader reader() const { return Reader(blocks()); }
  [[nodiscard]] Updater updater() { return Updater(blocks()); }
  [[nodiscard]] Editor editor() { return Editor(m_store->log_directory.data()); }

  // Edits. A flush takes no operation, for `Replace`; one for all properties; or `on<P>(operation)`
  // for some, and then `Keep` for the others. All these calls fence.

  /// Makes room for at least this many edits between two flushes; at most 2^31.
  template <class Exec> void reserve_edits(const Exec& exec, std::int64_t edits) {
    if (edits > m_store->reserved_edits) {
      check_flushed(__func__, exec);
      Staging<Exec>::resize(exec, *m_store, edits);
    }
  }

  /// Applies the staged erasures, then merges the staged inserts. If it throws, as with
  /// `TooManyEdits`, it drops them and leaves the cells as they were.
  template <class Exec, class... Operations>
  void flush(const Exec& exec, const Operations&... operations) {
    apply(exec, staged_edits(exec), operations...);
  }

  template <class Exec> void discard_edits(const Exec& exec) {
    Staging<Exec>::discard(exec, *m_store);
  }

  // The next calls flush what they stage, and refuse to start while other edits are staged.

  /// Calls `stage(editor)` on the host, which launches kernels that edit. If the reserve was too
  /// small, it grows that and calls again.
  template <class Exec, class Stage, class... Operations>
  void edit(const Exec& exec, const Stage& stage, const Operations&... operations) {
    apply(exec, stage_with(exec, stage), operations...);
  }

  /// Inserts `cells(i)` with `values(i)`: a View for a single property, else a tuple of Views.
  template <class Exec, class Cells, class Values, class... Operations>
  void insert(const Exec& exec, const Cells& cells, const Values& values,
              const Operations&... operations) {
    apply(exec, stage_inserts(exec, cells, values), operations...);
  }

  template <int P, class Exec, class Cells, class Values, class Operation = Replace>
  void insert(const Exec& exec, const Cells& cells, const Values& values,
              const Operation& operation = {}) {
    apply(exec, stage_property<P>(exec, cells, values), only_on<P>(operation));
  }

  template <class Exec, class Cells> void erase(const Exec& exec, const Cells& cells) {
    apply(exec, stage_erasures(exec, cells));
  }

  // Calls that leave staged edits alone.

  /// Erases the cells for which `doomed(cell)` holds. Fences.
  template <class Exec, class Predicate> void prune(const Exec& exec, const Predicate& doomed) {
    using Mark = detail::sparse::MarkCells<Exec, Blocks, Predicate>;
    std::uint32_t* marks = Removal<Exec>::marks(exec, *m_store);
    if constexpr (!detail::runs_on_host<Exec>) { // whose threads set one bit each
      detail::set_to_zero(exec, marks, m_store->word_count() * sizeof(std::uint32_t));
    }
    detail::sparse::for_each("blockwise::sparse::prune", exec, Mark::count(m_store->word_count()),
                             Mark{blocks(), doomed, marks});
    Removal<Exec>::erase_marked(exec, *m_store, marks);
  }

  /// Erases all cells, and keeps the memory.
  template <class Exec> void clear(const Exec& exec) { Slots<Exec>::truncate(exec, *m_store, 0); }

  /// Spares later flushes the copy that growing takes.
  template <class Exec> void reserve_blocks(const Exec& exec, std::int64_t count) {
    Slots<Exec>::reserve(exec, *m_store, count);
  }

  /// Frees unused blocks, all working memory and the reserve of edits, none of which may be staged.
  template <class Exec> void shrink_to_fit(const Exec& exec) {
    check_flushed(__func__, exec);
    Slots<Exec>::shrink(exec, *m_store);
  }

  /// Reads one cell from the host. Fences.
  template <int P = 0, class Exec>
  [[nodiscard]] Value<P> get(const Exec& exec, const Index& index) const {
    if constexpr (std::is_same_v<Memory, Kokkos::HostSpace>) {
      exec.fence();
      return reader().template get<P>(index);
    } else {
      return detail::sparse::read_one<P, Value<P>, Memory, Checked<Exec>>(exec, reader(), index);
    }
  }

  /// Reads `cells(i)` into `values(i)`.
  template <int P = 0, class Exec, class Cells, class Values>
  void get(const Exec& exec, const Cells& cells, const Values& values) const {
    const std::int64_t count = detail::sparse::length_of<Checked<Exec>>(cells);
    detail::sparse::check_length<Exec>(__func__, values, count);
    using Read = detail::sparse::ReadCells<P, Exec, Blocks, Cells, Values>;
    detail::sparse::for_each("blockwise::sparse::get", exec, detail::ceil_div(count, Read::batch),
                             Read{blocks(), cells, values});
  }

  /// Calls `visit(cell)` for each active cell, in parallel.
  template <class Exec, class Visit>
  void for_each_cell(const Exec& exec, const Visit& visit) const {
    for_each_active("blockwise::sparse::for_each_cell", exec,
                    detail::sparse::VisitCell<Blocks, Visit>{blocks(), visit});
  }

  /// Calls `visit(cell, partial)`, and sums into a variable or View, or reduces with a Kokkos
  /// reducer.
  template <class Exec, class Visit, class Result>
  void reduce_cells(const Exec& exec, const Visit& visit, Result&& result) const {
    static_assert(
        !detail::sparse::has_join<Visit,
                                  typename detail::sparse::Reduced<std::decay_t<Result>>::Type>,
        "reduce_cells does not use a functor's join. Pass a Kokkos reducer instead.");
    const detail::sparse::OverCells<Checked<Exec>, detail::sparse::VisitCell<Blocks, Visit>, false,
                                    typename detail::sparse::Reduced<std::decay_t<Result>>::Type>
        loop{{m_store->masks(), nullptr, 0}, m_store->word_count(), {blocks(), visit}};
    Kokkos::parallel_reduce("blockwise::sparse::reduce_cells", loop.range(exec), loop, result);
  }

  /// Calls `visit(member, block)` in one team for each block. The league rank is its place in
  /// order.
  template <class Exec, class Visit>
  void for_each_block(const Exec& exec, const Visit& visit) const {
    const Kokkos::TeamPolicy<Checked<Exec>> policy(
        exec, int(block_count()), detail::runs_on_host<Exec> ? 1 : std::min(block_size, 128));
    Kokkos::parallel_for("blockwise::sparse::for_each_block", detail::light_weight(policy),
                         detail::sparse::VisitBlock<Exec, Blocks, Visit>{blocks(), visit});
  }

  // The active cells have an order: by block, and by offset within each. These calls fence if cells
  // have come or gone since one of them last ran.

  template <class Exec> [[nodiscard]] std::int64_t cell_count(const Exec& exec) const {
    return Slots<Exec>::numbering(exec, *m_store).count;
  }

  template <class Exec> [[nodiscard]] Kokkos::View<Index*, Memory> cells(const Exec& exec) const {
    const detail::sparse::Numbering number = Slots<Exec>::numbering(exec, *m_store);
    Kokkos::View<Index*, Memory> list(
        Kokkos::view_alloc(exec, Kokkos::WithoutInitializing, "blockwise::sparse::cells"),
        number.count);
    detail::sparse::for_each_numbered(
        "blockwise::sparse::list_cells", exec, number, m_store->word_count(),
        detail::sparse::ListCells<Blocks, decltype(list)>{blocks(), list});
    return list;
  }

  /// Copies a property to a View with one entry for each active cell, and back.
  template <int P = 0, class Exec, class Vector>
  void gather(const Exec& exec, const Vector& vector) const {
    move_values<P, true>(__func__, exec, vector);
  }
  template <int P = 0, class Exec, class Vector>
  void scatter(const Exec& exec, const Vector& vector) {
    move_values<P, false>(__func__, exec, vector);
  }

  /// The file appears whole or not at all. Fences.
  template <class Exec> void save(const Exec& exec, const std::string& path) const {
    Packing<Exec>::save(exec, *m_store, path);
  }

  /// Takes the cells, their order and the backgrounds from a file that a map of the same types and
  /// block size saved. If it throws, the map is as it was. Fences.
  template <class Exec> void load(const Exec& exec, const std::string& path) {
    check_flushed(__func__, exec);
    Packing<Exec>::load(exec, *m_store, path);
  }

  template <int P = 0> [[nodiscard]] Value<P> background() const {
    Value<P> value;
    std::memcpy(&value, m_store->schema.properties[P].background.data(), sizeof(value));
    return value;
  }
  [[nodiscard]] std::int64_t block_count() const { return m_store->block_count; }
  [[nodiscard]] std::int64_t block_capacity() const { return m_store->pool.capacity; }
  [[nodiscard]] std::int64_t reserved_edits() const { return m_store->reserved_edits; }
  [[nodiscard]] std::size_t bytes() const { return m_store->bytes(); }

protected:
  template <class, class, class...> friend class BasicBlockMap;

  using Store = detail::sparse::Store<Memory>;
  template <class Exec> using Checked = typename detail::sparse::OwnerOf<Memory, Exec>::Type;
  template <class Exec> using Slots = detail::sparse::Slots<Checked<Exec>>;
  template <class Exec> using Staging = detail::sparse::Staging<Checked<Exec>>;
  template <class Exec> using Removal = detail::sparse::Removal<Checked<Exec>>;
  template <class Exec> using Packing = detail::sparse::Packing<Checked<Exec>>;

  [[nodiscard]] Store& store() const { return *m_store; }

  [[nodiscard]] Blocks blocks() const {
    Blocks result{m_store->table(), m_store->masks(), {}};
    for (int property = 0; property < result.values.count; ++property) {
      result.values.at[property] = m_store->values(property);
    }
    return result;
  }

  template <class Exec, class Visit>
  void for_each_active(const char* label, const Exec& exec, const Visit& visit) const {
    detail::sparse::for_each_set<Checked<Exec>>(label, exec, m_store->masks(),
                                                m_store->word_count(), visit);
  }

  // Each call that edits has two halves, between which a distributed grid moves the edits to their
  // owners.

  using Tally = detail::sparse::Tally;

  template <class Exec> Tally staged_edits(const Exec& exec) {
    const Tally tally = Staging<Exec>::tally(exec, *m_store);
    if (tally.edits > m_store->reserved_edits) {
      discard_edits(exec);
      throw TooManyEdits(tally.edits, m_store->reserved_edits);
    }
    return tally;
  }

  template <class Exec, class Stage> Tally stage_with(const Exec& exec, const Stage& stage) {
    check_flushed("edit", exec);
    while (true) {
      try {
        stage(editor());
      } catch (...) {
        discard_edits(exec);
        throw;
      }
      const Tally tally = Staging<Exec>::tally(exec, *m_store);
      if (tally.edits <= m_store->reserved_edits) {
        return tally;
      }
      discard_edits(exec);
      Staging<Exec>::resize(exec, *m_store, detail::sparse::with_headroom(tally.edits));
    }
  }

  template <class Exec, class Cells, class Values>
  Tally stage_inserts(const Exec& exec, const Cells& cells, const Values& values) {
    if constexpr (Kokkos::is_view<Values>::value) {
      return stage_inserts(exec, cells, std::tie(values));
    } else {
      static_assert(std::tuple_size_v<Values> == sizeof...(Types),
                    "Give a tuple with a View for each property, or name one: insert<P>.");
      const std::int64_t count = detail::sparse::length_of<Exec>(cells);
      std::apply(
          [&](const auto&... views) {
            (detail::sparse::check_length<Exec>("insert", views, count), ...);
          },
          values);
      return stage_each(exec, count,
                        detail::sparse::insert_cells(editor(), cells, values, Properties()));
    }
  }

  template <int P, class Exec, class Cells, class Values>
  Tally stage_property(const Exec& exec, const Cells& cells, const Values& values) {
    const std::int64_t count = detail::sparse::length_of<Exec>(cells);
    detail::sparse::check_length<Exec>("insert", values, count);
    return stage_each(
        exec, count,
        detail::sparse::InsertProperty<P, Editor, Cells, Values>{editor(), cells, values});
  }

  template <class Exec, class Cells> Tally stage_erasures(const Exec& exec, const Cells& cells) {
    return stage_each(exec, detail::sparse::length_of<Exec>(cells),
                      detail::sparse::EraseCells<Editor, Cells>{editor(), cells});
  }

  template <int P, class Operation> static auto only_on(const Operation& operation) {
    static_assert(detail::sparse::named_property<Operation> < 0,
                  "insert<P> takes the operation itself, without on<P>.");
    return on<P>(operation);
  }

  template <class Exec, class... Operations>
  void apply(const Exec& exec, const Tally& tally, const Operations&... operations) {
    auto work = detail::sparse::merge_work<Blocks>(Properties(), operations...);
    detail::sparse::Flushing<Exec>::flush(
        exec, *m_store, tally, work.needs_order,
        [&](const detail::sparse::Touched* touched, std::int64_t count) {
          work.blocks = blocks();
          work.staged = staged();
          work.offsets = m_store->log.offsets;
          work.findings = tally.findings;
          detail::sparse::launch_crews("blockwise::sparse::merge", exec, touched, count,
                                       tally.edits, work);
        });
  }

private:
  [[nodiscard]] typename Blocks::Values staged() const {
    typename Blocks::Values result{};
    std::copy(m_store->staged.begin(), m_store->staged.end(), result.at);
    return result;
  }

  template <class Exec> void check_flushed(const char* function, const Exec& exec) const {
    if (const std::int64_t edits = Staging<Exec>::tally(exec, *m_store).edits; edits > 0) {
      detail::fail(function, edits, " edits are staged; flush or discard them first");
    }
  }

  /// Stages the one edit that `kernel(i)` makes for each `i < count`.
  template <class Exec, class Kernel>
  Tally stage_each(const Exec& exec, std::int64_t count, const Kernel& kernel) {
    reserve_edits(exec, count);
    return stage_with(exec, [&](const Editor& /*own*/) {
      detail::sparse::for_each("blockwise::sparse::stage", exec, count, kernel);
    });
  }

  template <int P, bool Gathers, class Exec, class Vector>
  void move_values(const char* function, const Exec& exec, const Vector& vector) const {
    const detail::sparse::Numbering number = Slots<Exec>::numbering(exec, *m_store);
    detail::sparse::check_length<Exec>(function, vector, number.count);
    detail::sparse::for_each_numbered(
        Gathers ? "blockwise::sparse::gather" : "blockwise::sparse::scatter", exec, number,
        m_store->word_count(),
        detail::sparse::MoveValues<Value<P>, Vector, Gathers>{blocks().values.template of<P>(),
                                                              vector});
  }

  std::unique_ptr<Store> m_store;
};

/// `Space` is a memory space, or an execution space that stands for its own. Cell `i` lies in block
/// `i / BlockSize`.
template <class Space, int BlockSize, class... Types>
using BlockMap =
    BasicBlockMap<typename Space::memory_space, detail::sparse::FlatIndexing<BlockSize>, Types...>;

} // namespace blockwise
