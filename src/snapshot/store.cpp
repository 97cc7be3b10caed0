// A snapshot that is not in the arena passes through the stage, a buffer that any stream fits. So
// `put` need not wait for the size, and `get` need not evict anything. One job at a time runs
// beside the caller, and nothing that it uses is touched until it has ended.
#include <blockwise/detail/snapshot/store.hpp>

#include "compress/errors.hpp"
#include "compress/job_setup.hpp"
#include "snapshot/mover.hpp"
#include "snapshot/tiers.hpp"

#include <blockwise/detail/bytes.hpp>
#include <blockwise/detail/compress/codec.hpp>

#include <utility>

namespace blockwise::detail {
namespace {

/// The store's allocations. The stage is on the device only if that leaves as much for the arena.
template <class Exec> class SnapshotMemory {
public:
  SnapshotMemory(const Exec& exec, const SnapshotOptions& options, uint64_t workspace,
                 uint64_t largest_stream)
      : m_stage_bytes(ceil_div(largest_stream, SnapshotArena::alignment) *
                      SnapshotArena::alignment) {
    const uint64_t budget = options.device_bytes.value_or(workspace + 3 * m_stage_bytes);
    if (budget < workspace) {
      fail("SnapshotStore", "the device budget is ", budget,
           " bytes, but the compressor's workspace alone needs ", workspace);
    }
    m_device = allocate_bytes<typename Exec::memory_space>(exec, "blockwise::snapshot::arena",
                                                           budget - workspace);
    if (m_device.size() < 2 * m_stage_bytes) {
      m_host = allocate_bytes<ReachableHostSpace<Exec>>(exec, "blockwise::snapshot::stage",
                                                        m_stage_bytes);
    }
  }

  [[nodiscard]] uint64_t device_bytes() const { return m_device.size(); }

  [[nodiscard]] ByteRef<uint8_t> stage() const {
    return {reinterpret_cast<uint8_t*>(m_host.size() > 0 ? m_host.data() : m_device.data()),
            m_stage_bytes};
  }

  [[nodiscard]] SnapshotArena arena() const {
    const uint64_t used = m_stage_bytes - m_host.size();
    return {reinterpret_cast<uint8_t*>(m_device.data()) + used, m_device.size() - used};
  }

private:
  uint64_t m_stage_bytes;
  RawBytes<typename Exec::memory_space> m_device;
  RawBytes<ReachableHostSpace<Exec>> m_host;
};

template <class T> std::string description_of(const FieldRef<T>& field) {
  return field_text(sizeof(T), field.extents.data(), field.rank);
}

} // namespace

template <class Exec, class T> class Snapshots<Exec, T>::State {
public:
  State(const Exec& exec, const FieldRef<const T>& field, const Accuracy& accuracy,
        const SnapshotOptions& options)
      : m_field(field), m_accuracy(accuracy), m_fill(options.fill), m_codec(exec, field),
        m_memory(exec, options, m_codec.workspace_bytes(), max_stream_bytes(field)),
        m_mover(exec, max_stream_bytes(field)),
        m_tiers(m_memory.arena(), options, description_of(field),
                [this](auto... all) { m_mover.copy(all...); }) {
    m_mover.mark(); // the allocations are work of the instance too
  }

  ~State() {
    try {
      end_job();
      if (const auto& file = m_tiers.file(); file && file->is_kept()) {
        flush();
      }
    } catch (const std::exception&) {
      return; // the records that were written stay whole
    }
  }

  State(const State&) = delete;
  State& operator=(const State&) = delete;

  SnapshotTiers& tiers() {
    end_job();
    shelve();
    return m_tiers;
  }

  /// Leaves a prefetch running.
  const SnapshotTiers& contents() { return m_prefetching ? m_tiers : tiers(); }

  void put(int64_t step, const FieldRef<const T>& field) {
    if (field.rank != m_field.rank || field.extents != m_field.extents) {
      fail("SnapshotStore::put", "the store is for ", description_of(m_field),
           ", but this field is ", description_of(field));
    }
    tiers().require_room();
    m_loaded.reset();
    m_codec.start_compress(field, m_accuracy, m_fill, m_memory.stage());
    m_mover.mark();
    m_unshelved = m_latest = step;
    m_job = m_mover.threads().start([this] { shelve(); });
  }

  void get(int64_t step, const FieldRef<T>& field) {
    const auto place = find("SnapshotStore::get", step);
    const SnapshotTiers::Snapshot& snapshot = place->second;
    if (needs_loading(place)) {
      loader(place)();
    }
    try {
      const uint8_t* stream = snapshot.device != nullptr ? snapshot.device : m_memory.stage().data;
      m_codec.decompress({stream, snapshot.bytes}, field, std::nullopt);
    } catch (const BadStream& error) {
      m_loaded.reset();
      fail<BadStream>("SnapshotStore::get", "step ", step, " cannot be restored: ", error.what());
    }
    if (const auto next = foreseen_after(place)) {
      prefetch(*next);
    }
    m_latest = step;
  }

  void prefetch(int64_t step) {
    if (m_prefetching == step) {
      return;
    }
    if (const auto place = find("SnapshotStore::prefetch", step); needs_loading(place)) {
      m_job = m_mover.threads().start(loader(place));
      m_prefetching = step;
    }
  }

  /// Leaves the prefetch of another step running, since a reverse pass erases after each `get`.
  bool erase(int64_t step) {
    if (m_prefetching.value_or(step) == step) {
      end_job();
    }
    const bool was_unshelved = m_unshelved == step;
    if (was_unshelved) {
      m_unshelved.reset();
    }
    return m_tiers.erase(step) || was_unshelved;
  }

  void clear() {
    end_job();
    m_unshelved.reset();
    while (!m_tiers.snapshots().empty()) {
      m_tiers.erase(m_tiers.snapshots().rbegin()->first);
    }
  }

  /// A snapshot that cannot leave the stage does not keep the others from the disk.
  void flush() {
    end_job();
    if (m_unshelved) {
      m_tiers.flush();
    }
    tiers().flush();
  }

  SnapshotUsage usage() {
    SnapshotUsage usage = contents().usage();
    usage.plain_bytes = usage.all.snapshots * m_field.size() * sizeof(T);
    usage.device_allocated = m_codec.workspace_bytes() + m_memory.device_bytes();
    return usage;
  }

private:
  using Place = std::map<int64_t, SnapshotTiers::Snapshot>::const_iterator;

  /// A job that failed is done again by whoever needs its result, who then gets the error.
  void end_job() {
    if (m_job.valid()) {
      std::exchange(m_job, {}).wait();
    }
    m_prefetching.reset();
  }

  Place find(const char* function, int64_t step) {
    const auto& snapshots = tiers().snapshots();
    const auto place = snapshots.find(step);
    if (place == snapshots.end()) {
      fail(function, "step ", step, " is not among the store's ", snapshots.size(), " snapshots");
    }
    return place;
  }

  /// The next step in the same direction, unless the caller has passed over a snapshot.
  [[nodiscard]] std::optional<int64_t> foreseen_after(Place place) const {
    const auto& snapshots = m_tiers.snapshots();
    const int64_t step = place->first;
    const auto above = std::next(place);
    const bool is_first = place == snapshots.begin();
    const bool is_last = above == snapshots.end();
    if (!is_first && m_latest >= step && (is_last || above->first >= m_latest)) {
      return std::prev(place)->first;
    }
    if (!is_last && (is_first || (m_latest < step && std::prev(place)->first <= m_latest))) {
      return above->first;
    }
    return std::nullopt;
  }

  void shelve() {
    if (m_unshelved) {
      Outcome outcome{};
      m_mover.copy(&outcome, m_codec.outcome(), sizeof(outcome));
      m_tiers.add(*m_unshelved, m_memory.stage().data, outcome.bytes);
      m_unshelved.reset();
    }
  }

  [[nodiscard]] bool needs_loading(Place place) const {
    return place->second.device == nullptr && m_loaded != place->first;
  }

  auto loader(Place place) {
    m_loaded.reset();
    return [this, place, load = m_tiers.loader(place->first, m_memory.stage().data)] {
      if (place->second.bytes > m_memory.stage().size) {
        fail("SnapshotStore::get", "step ", place->first, " is too large for ",
             description_of(m_field), " in this store's layout");
      }
      load();
      m_loaded = place->first;
    };
  }

  FieldRef<const T> m_field;
  Accuracy m_accuracy;
  std::optional<FillValue> m_fill;
  Codec<Exec, T> m_codec;
  SnapshotMemory<Exec> m_memory;
  StreamMover<Exec> m_mover;
  SnapshotTiers m_tiers;
  std::optional<int64_t> m_unshelved; ///< the step that `put` has left on the stage
  std::optional<int64_t> m_loaded;    ///< the step that is there for `get`
  int64_t m_latest = INT64_MAX;       ///< of any `put` or `get`
  std::optional<int64_t> m_prefetching;
  std::future<void> m_job;
};

template <class Exec, class T>
Snapshots<Exec, T>::Snapshots(const Exec& exec, const FieldRef<const T>& field,
                              const Accuracy& accuracy, const SnapshotOptions& options) {
  (void)JobSetup<T>::request(accuracy, options.fill); // throws before a file is made
  m_state = std::make_unique<State>(exec, field, accuracy, options);
}

template <class Exec, class T> Snapshots<Exec, T>::Snapshots(Snapshots&&) noexcept = default;
template <class Exec, class T>
Snapshots<Exec, T>& Snapshots<Exec, T>::operator=(Snapshots&&) noexcept = default;
template <class Exec, class T> Snapshots<Exec, T>::~Snapshots() = default;

template <class Exec, class T>
void Snapshots<Exec, T>::put(int64_t step, const FieldRef<const T>& field) {
  const ProfilingRegion region("blockwise::snapshot::put");
  m_state->put(step, field);
}

template <class Exec, class T>
void Snapshots<Exec, T>::get(int64_t step, const FieldRef<T>& field) {
  const ProfilingRegion region("blockwise::snapshot::get");
  m_state->get(step, field);
}

template <class Exec, class T> void Snapshots<Exec, T>::prefetch(int64_t step) {
  m_state->prefetch(step);
}

template <class Exec, class T> bool Snapshots<Exec, T>::erase(int64_t step) {
  return m_state->erase(step);
}

template <class Exec, class T> void Snapshots<Exec, T>::clear() { m_state->clear(); }

template <class Exec, class T> void Snapshots<Exec, T>::flush() { m_state->flush(); }

template <class Exec, class T> bool Snapshots<Exec, T>::contains(int64_t step) const {
  return m_state->contents().snapshots().contains(step);
}

template <class Exec, class T> std::vector<int64_t> Snapshots<Exec, T>::steps() const {
  return steps_in(m_state->contents().snapshots());
}

template <class Exec, class T> SnapshotUsage Snapshots<Exec, T>::usage() const {
  return m_state->usage();
}

#define BLOCKWISE_INSTANTIATE(Space)                                                               \
  template class Snapshots<Space, float>;                                                          \
  template class Snapshots<Space, double>;
BLOCKWISE_FOR_EACH_SPACE(BLOCKWISE_INSTANTIATE)

} // namespace blockwise::detail
