// The compiled entries behind snapshot_store.hpp.
#pragma once

#include <blockwise/detail/field_ref.hpp>
#include <blockwise/snapshot_options.hpp>

#include <memory>
#include <vector>

namespace blockwise::detail {

template <class Exec, class T> class Snapshots {
public:
  Snapshots(const Exec& exec, const FieldRef<const T>& field, const Accuracy& accuracy,
            const SnapshotOptions& options);
  Snapshots(Snapshots&& other) noexcept;
  Snapshots& operator=(Snapshots&& other) noexcept;
  ~Snapshots();

  void put(std::int64_t step, const FieldRef<const T>& field);
  void get(std::int64_t step, const FieldRef<T>& field);
  void prefetch(std::int64_t step);
  bool erase(std::int64_t step);
  void clear();
  void flush();

  [[nodiscard]] bool contains(std::int64_t step) const;
  [[nodiscard]] std::vector<std::int64_t> steps() const;
  [[nodiscard]] SnapshotUsage usage() const;

private:
  class State;
  std::unique_ptr<State> m_state;
};

} // namespace blockwise::detail
