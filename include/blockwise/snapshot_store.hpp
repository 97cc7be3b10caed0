/// Keeps the time steps of a field compressed: on the device, then on the host, then in a file.
#pragma once

#include <blockwise/compress.hpp>
#include <blockwise/detail/snapshot/store.hpp>

namespace blockwise {

/// Works on the instance that it was given, and moves snapshots on a thread of its own. Every call
/// waits until the snapshot of the `put` before it is shelved. For one host thread at a time.
template <class Exec, class T> class SnapshotStore {
public:
  /// For fields with the extents and layout of `field`, whose values are not read.
  template <class View>
  SnapshotStore(const Exec& exec, const View& field, const Accuracy& accuracy,
                const SnapshotOptions& options = {})
      : m_store(exec, detail::input_field<Exec, T>(field), accuracy, options) {}

  /// Does not fence: later work on the instance may change the field. Replaces an earlier snapshot
  /// of the step. If there is no room, it throws and the store stays as it was.
  template <class View> void put(std::int64_t step, const View& field) {
    m_store.put(step, detail::input_field<Exec, T>(field));
  }

  /// Restores a snapshot, into any layout. Fences. While steps are taken in rising or falling
  /// order, the next one is prefetched.
  template <class View> void get(std::int64_t step, const View& field) {
    m_store.get(step, detail::output_field<Exec, T>(field));
  }

  /// Starts to load a snapshot for the next `get`.
  void prefetch(std::int64_t step) { m_store.prefetch(step); }

  /// Returns whether the store had the step.
  bool erase(std::int64_t step) { return m_store.erase(step); }
  void clear() { m_store.clear(); }

  /// Returns when every snapshot is on the disk. The destructor does the same, but cannot tell of a
  /// failure.
  void flush() { m_store.flush(); }

  [[nodiscard]] bool contains(std::int64_t step) const { return m_store.contains(step); }
  /// In rising order.
  [[nodiscard]] std::vector<std::int64_t> steps() const { return m_store.steps(); }
  [[nodiscard]] SnapshotUsage usage() const { return m_store.usage(); }

private:
  detail::Snapshots<Exec, T> m_store;
};

template <class Exec, class View>
SnapshotStore(const Exec&, const View&, const Accuracy&, const SnapshotOptions& = {})
    -> SnapshotStore<Exec, typename View::non_const_value_type>;

/// The snapshots that were complete in a store's file when this opened it. It never writes.
class SnapshotFile {
public:
  explicit SnapshotFile(const std::string& path);

  /// In rising order.
  [[nodiscard]] std::vector<std::int64_t> steps() const;
  [[nodiscard]] StreamInfo info(std::int64_t step) const;

  /// The snapshot as a stream for `decompress`. Fences.
  template <class Exec>
  [[nodiscard]] Stream<Exec> stream(const Exec& exec, std::int64_t step) const {
    const std::vector<std::uint8_t> bytes = read(step);
    return detail::copy_of_stream<Kokkos::HostSpace>(exec, bytes.data(), bytes.size());
  }

private:
  [[nodiscard]] std::vector<std::uint8_t> read(std::int64_t step) const;

  struct Contents;
  std::shared_ptr<const Contents> m_contents;
};

} // namespace blockwise
