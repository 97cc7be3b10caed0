// Takes the staged edits of other ranks' cells out of the log, and stages them on those ranks. A
// flush orders edits by their values alone, so it does not matter where they were made.
#include "mpi/grid/workspace.hpp"
#include "sparse/raw_values.hpp"
#include "sparse/run_sort.hpp"

#include <numeric>

namespace blockwise::detail::sparse {
namespace {

/// Calls `visit(run)` for each run in the log.
template <class Exec, class Visit> struct OverRuns {
  static constexpr int items_per_tile = runs_on_host<Exec> ? 1 : RunList::tile_size;

  RunList list;
  Visit visit;

  BLOCKWISE_INLINE void operator()(int64_t item) const {
    const RunList::Tile tile = list.tile(uint32_t(item / items_per_tile));
    Run* runs = list.runs + (tile.runs - list.runs);
    for (auto i = int(item % items_per_tile); i < tile.count; i += items_per_tile) {
      visit(runs[i]);
    }
  }
};

template <class Exec, class Visit>
void for_each_run(const char* label, const Exec& exec, const RunList& list, const Visit& visit) {
  using Loop = OverRuns<Exec, Visit>;
  for_each(label, exec, int64_t(list.tile_count) * Loop::items_per_tile, Loop{list, visit});
}

struct Destination {
  static constexpr int stays = -2;

  int rank; ///< or `stays`, or `nobody`
  uint64_t key;
};

struct Router {
  Lattice lattice;
  Region own;
  Domain domain;
  const OwnedBox* boxes;
  int box_count;

  /// An erasure of a cell that nobody owns finds nothing here, as it should.
  BLOCKWISE_INLINE Destination operator()(const Run& run) const {
    const Point corner = lattice.cell_at(run.key, 0);
    if (holds(own, corner)) {
      return {Destination::stays, run.key};
    }
    const Point image = domain.wrapped(corner);
    const int owner = owner_among(boxes, box_count, image);
    return {owner == nobody && run.action() == erase_cell ? Destination::stays : owner,
            lattice.address_of(image).key};
  }
};

/// Rows with a number for each rank. Threads that run together use different rows, or they would
/// queue for the few counters of the neighbours.
struct Counters {
  const Run* first_run = nullptr;
  int run_bits = 0; ///< 2 to this many successive runs share a row
  int row_length = 0;
  int rows = 0;
  uint64_t* numbers = nullptr;

  Counters() = default;
  Counters(const EditLog& log, int ranks, bool is_on_host)
      : first_run(log.runs), run_bits(is_on_host ? bit_width(log.stripe_length) - 1 : 0),
        row_length(ceil_div(ranks, 8) * 8), rows(clamp(4096 / row_length, 1, 64)) {}

  [[nodiscard]] BLOCKWISE_INLINE int size() const { return rows * row_length; }

  /// Adds the run's edits, and returns the number before.
  BLOCKWISE_INLINE uint64_t add(const Run& run, int rank) const {
    const uint32_t row = (uint32_t(&run - first_run) >> run_bits) % uint32_t(rows);
    return Kokkos::atomic_fetch_add(numbers + row * row_length + rank, uint64_t(run.length()));
  }
};

/// After the counters comes the number of a run that nobody owns, from 1.
struct CountEdits {
  Router router;
  Counters counters;

  BLOCKWISE_INLINE void operator()(const Run& run) const {
    const int rank = router(run).rank;
    if (rank == nobody) {
      Kokkos::atomic_fetch_max(counters.numbers + counters.size(),
                               uint64_t(&run - counters.first_run + 1));
    } else if (rank != Destination::stays) {
      counters.add(run, rank);
    }
  }
};

/// The values of edits, in the log and in records.
struct EditValues {
  char* const* staged;
  const EditField* fields;
  int count;

  /// Calls `visit(staged values, field)` for each property that the edit gives.
  template <class Visit>
  BLOCKWISE_INLINE void for_each_given(const Run& run, const Visit& visit) const {
    for (int property = 0; property < count; ++property) {
      if (Edit{run, 0, true}.gives(property)) {
        visit(staged[property], fields[property]);
      }
    }
  }
};

struct PackEdits {
  Router router;
  uint64_t* next_staying; ///< the record for the next edit that could stay, or null if those do
  const std::uint16_t* offsets;
  EditValues values;
  Counters next_records;
  char* records;
  int stride;

  BLOCKWISE_INLINE void operator()(Run& logged) const {
    const Run run = load_whole(&logged);
    const Destination destination = router(run);
    const bool could_stay = destination.rank == Destination::stays;
    if (could_stay && next_staying == nullptr) {
      return;
    }
    const int length = run.length();
    char* first =
        records + stride * (could_stay ? Kokkos::atomic_fetch_add(next_staying, uint64_t(length))
                                       : next_records.add(logged, destination.rank));
    for (int i = 0; i < length; ++i) {
      auto& record = *reinterpret_cast<EditRecord*>(first + int64_t(i) * stride);
      record.key = destination.key;
      record.head = Run::head_of(Edit{run, i, true}.offset(offsets), run.action(), 0);
    }
    values.for_each_given(run, [&](const char* staged, EditField field) {
      const char* source = run.holds_value() ? reinterpret_cast<const char*>(&logged.content)
                                             : staged + int64_t(run.content) * field.bytes;
      with_value_copy(field.bytes, [&](const auto& copy) {
        for (int i = 0; i < length; ++i) {
          copy(first + int64_t(i) * stride + field.at, 0, source, i);
        }
      });
    });
    // As an erasure in a block that this rank lacks, the run does nothing here.
    logged.head = run.head | Run::head_of(0, erase_cell, 0);
  }
};

struct StageEdit {
  EditLog log;
  EditValues values;
  const char* records;
  int stride;

  BLOCKWISE_INLINE void operator()(int64_t i) const {
    const char* bytes = records + i * stride;
    const auto& record = *reinterpret_cast<const EditRecord*>(bytes);
    const Run run{record.key, record.head, 0};
    log.append({run.key, run.offset(), true}, run.action(), {}, [&](uint32_t position) {
      values.for_each_given(run, [&](char* staged, EditField field) {
        with_value_copy(field.bytes,
                        [&](const auto& copy) { copy(staged, position, bytes + field.at, 0); });
      });
    });
  }
};

template <class Exec> class Delivery {
public:
  Delivery(const Exec& exec, WorkspaceOf<Exec>& workspace, StoreOf<Exec>& store)
      : m_exec(exec), m_workspace(workspace), m_store(store),
        m_leaving(workspace.communicator.size()), m_arriving(m_leaving) {}

  void count_leaving(const Tally& tally) {
    m_tally = tally;
    m_counters = Counters(m_store.log, int(m_leaving.size()), runs_on_host<Exec>);
    m_counts.assign(m_counters.size() + 1, 0);
    const Lattice lattice = m_store.schema.lattice;
    if ((tally.findings & has_strays) != 0) {
      fail("flush", "an edit lies outside all boxes, and beyond the limit of ", lattice.limit());
    }
    if (tally.edits == 0) {
      return;
    }
    const std::size_t bytes = m_counts.size() * sizeof(uint64_t);
    lend_from(m_exec, m_workspace.scratch, "blockwise::halo::scratch",
              [&](auto take) { take(m_counters.numbers, m_counts.size()); });
    set_to_zero(m_exec, m_counters.numbers, bytes);
    for_each_run("blockwise::route::count_edits", m_exec, RunList::of(m_store.log, tally),
                 CountEdits{router(), m_counters});
    copy_bytes<Kokkos::HostSpace, Memory>(m_exec, m_counts.data(), m_counters.numbers, bytes);
    m_exec.fence();
    if (const uint64_t unowned = m_counts.back(); unowned != 0) {
      Run run{};
      copy_bytes<Kokkos::HostSpace, Memory>(m_exec, &run, m_store.log.runs + (unowned - 1),
                                            sizeof(run));
      m_exec.fence();
      fail("flush", "no rank's box holds the inserted cell ",
           text_of(lattice.cell_at(run.key, run.offset()), lattice.dim));
    }
    for (std::size_t rank = 0; rank < m_leaving.size(); ++rank) {
      for (int row = 0; row < m_counters.rows; ++row) {
        m_leaving[rank] += int64_t(count_at(row, rank));
      }
    }
  }

  /// Collective.
  void count_arriving() {
    const Communicator& communicator = m_workspace.communicator;
    communicator.check(MPI_Alltoall(m_leaving.data(), 1, MPI_INT64_T, m_arriving.data(), 1,
                                    MPI_INT64_T, communicator.get()));
  }

  void pack() {
    // The log grows only while it is empty. So if it must, all edits leave it, some for this rank.
    const int64_t needed = std::accumulate(m_arriving.begin(), m_arriving.end(), m_tally.edits);
    const bool grows = needed > m_store.reserved_edits;
    const int own_rank = m_workspace.communicator.rank();
    if (grows) {
      const int64_t staying =
          m_tally.edits - std::accumulate(m_leaving.begin(), m_leaving.end(), int64_t(0));
      m_leaving[own_rank] += staying;
      m_arriving[own_rank] += staying;
    }
    for (std::size_t rank = 0; rank < m_leaving.size(); ++rank) {
      auto start = uint64_t(m_outgoing.total());
      for (int row = 0; row < m_counters.rows; ++row) {
        start += std::exchange(count_at(row, rank), start);
      }
      if (int(rank) == own_rank) {
        m_counts.back() = start;
      }
      m_outgoing.add(int(rank), m_leaving[rank]);
      m_incoming.add(int(rank), m_arriving[rank]);
    }
    m_workspace.leaving.resize(m_exec, m_outgoing.total() * stride());
    m_workspace.arriving.resize(m_exec, m_incoming.total() * stride());
    if (m_outgoing.total() > 0) {
      m_counters.numbers = upload(m_exec, m_workspace.scratch, m_counts);
      for_each_run("blockwise::route::pack_edits", m_exec, RunList::of(m_store.log, m_tally),
                   PackEdits{router(), grows ? m_counters.numbers + m_counters.size() : nullptr,
                             m_store.log.offsets, values(), m_counters,
                             m_workspace.leaving.for_kernels(), stride()});
      m_workspace.leaving.hand_to_mpi(m_exec);
    }
    if (grows) {
      Staging<Exec>::discard(m_exec, m_store);
      Staging<Exec>::resize(m_exec, m_store, with_headroom(needed));
    }
  }

  void send() {
    m_workspace.edit_courier.exchange(m_outgoing, m_workspace.leaving.for_mpi(), m_incoming,
                                      m_workspace.arriving.for_mpi());
  }

  Tally stage_arrivals() {
    if (m_incoming.total() == 0) {
      return m_tally;
    }
    m_workspace.arriving.hand_to_kernels(m_exec);
    for_each("blockwise::route::stage_edits", m_exec, m_incoming.total(),
             StageEdit{m_store.log, values(), m_workspace.arriving.for_kernels(), stride()});
    return Staging<Exec>::tally(m_exec, m_store);
  }

private:
  using Memory = typename Exec::memory_space;

  [[nodiscard]] int stride() const { return m_workspace.edit_layout.bytes; }

  uint64_t& count_at(int row, std::size_t rank) {
    return m_counts[row * m_counters.row_length + rank];
  }

  [[nodiscard]] Router router() const {
    const Partition& partition = m_workspace.partition;
    return {partition.lattice, partition.own, partition.domain,
            reinterpret_cast<const OwnedBox*>(m_workspace.boxes.data()),
            int(partition.boxes.size())};
  }

  [[nodiscard]] EditValues values() const {
    return {reinterpret_cast<char* const*>(m_store.log_directory.data() + sizeof(EditLog)),
            reinterpret_cast<const EditField*>(m_workspace.edit_fields.data()),
            m_store.schema.property_count()};
  }

  const Exec& m_exec;
  WorkspaceOf<Exec>& m_workspace;
  StoreOf<Exec>& m_store;
  Tally m_tally;
  Counters m_counters;
  std::vector<uint64_t> m_counts; ///< a copy of the counters, and one number more
  std::vector<int64_t> m_leaving;
  std::vector<int64_t> m_arriving;
  Parcels m_outgoing;
  Parcels m_incoming;
};

/// Returns whether the plan still fits this rank's cells.
template <class Exec>
bool apply_keeps_plan(const Exec& exec, bool has_plan, StoreOf<Exec>& store, const Tally& tally,
                      const std::function<void(const Tally&)>& apply) {
  if (tally.edits == 0) {
    return has_plan;
  }
  if (!has_plan || (tally.findings & has_erasures) != 0) {
    Halos<Exec>::drop(exec, store);
    apply(tally);
    return false;
  }
  const int64_t blocks = store.block_count;
  const int64_t cells = Slots<Exec>::numbering(exec, store).count;
  apply(tally);
  return store.block_count == blocks && Slots<Exec>::numbering(exec, store).count == cells;
}

} // namespace

template <class Exec>
void Routing<Exec>::flush(const Exec& exec, Distribution& distribution, StoreOf<Exec>& store,
                          const std::function<Tally()>& stage,
                          const std::function<void(const Tally&)>& apply) {
  const ProfilingRegion region("blockwise::route::flush");
  auto& workspace = static_cast<WorkspaceOf<Exec>&>(distribution);
  bool has_staged = false; // a stage that fails drops its own edits, and none from before
  try {
    Delivery<Exec> delivery(exec, workspace, store);
    workspace.attempt([&] {
      const Tally tally = stage();
      has_staged = true;
      delivery.count_leaving(tally);
    });
    delivery.count_arriving();
    workspace.attempt([&] { delivery.pack(); });
    workspace.agree();

    delivery.send();
    bool keeps_plan = false;
    workspace.attempt([&] {
      keeps_plan =
          apply_keeps_plan(exec, workspace.has_plan, store, delivery.stage_arrivals(), apply);
    });
    int all[2] = {int(keeps_plan), int(!workspace.has_failed())};
    workspace.communicator.check(
        MPI_Allreduce(MPI_IN_PLACE, all, 2, MPI_INT, MPI_MIN, workspace.communicator.get()));
    workspace.has_plan = all[0] != 0;
    if (all[1] == 0) {
      workspace.agree();
    }
  } catch (...) {
    if (has_staged) {
      Staging<Exec>::discard(exec, store);
    }
    if (!workspace.has_plan) {
      Halos<Exec>::drop(exec, store);
    }
    throw;
  }
  if (!workspace.has_plan) {
    workspace.attempt([&] { Halos<Exec>::drop(exec, store); });
  }
}

#define BLOCKWISE_INSTANTIATE(Space) template struct Routing<Space>;
BLOCKWISE_FOR_EACH_SPACE(BLOCKWISE_INSTANTIATE)

} // namespace blockwise::detail::sparse
