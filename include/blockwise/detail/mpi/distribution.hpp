// What a distributed grid has beside its cells, and the compiled operations on both.
#pragma once

#include <blockwise/detail/mpi/partition.hpp>
#include <blockwise/detail/sparse/store.hpp>

#include <bitset>
#include <memory>

namespace blockwise::detail::sparse {

using PropertySet = std::bitset<most_properties>;

/// The buffers, whose types the library keeps to itself, are in a derived class.
class Distribution {
public:
  Distribution(Communicator&& ranks, Partition&& boxes)
      : communicator(std::move(ranks)), partition(std::move(boxes)) {}
  virtual ~Distribution() = default;

  [[nodiscard]] virtual std::size_t bytes() const = 0;

  /// Keeps what `work` throws for `agree`, so that this rank still takes part in the messages until
  /// then. Does nothing while it keeps something.
  template <class Work> void attempt(const Work& work) {
    try {
      if (!m_failure) {
        work();
      }
    } catch (...) {
      m_failure = std::current_exception();
    }
  }
  [[nodiscard]] bool has_failed() const { return bool(m_failure); }

  /// Collective. Throws on all ranks if an attempt has failed on any.
  void agree() {
    communicator.together([&] {
      if (m_failure) {
        std::rethrow_exception(std::exchange(m_failure, nullptr));
      }
    });
  }

  const Communicator communicator;
  const Partition partition;
  bool has_plan = false; ///< alike on all ranks, since only collective calls change it

private:
  std::exception_ptr m_failure;
};

/// All are collective.
template <class Exec> struct Distributing {
  using Store = StoreOf<Exec>;

  static std::unique_ptr<Distribution> create(const Exec& exec, Communicator&& communicator,
                                              const Schema& schema, const Region& box, Reach halo,
                                              const bool* periodic, bool gpu_aware);

  /// Drops the halo, and calls `work`, which may change this rank's cells.
  static void change(const Exec& exec, Distribution& distribution, Store& store,
                     const std::function<void()>& work);

  static void dilate(const Exec& exec, Distribution& distribution, Store& store, Reach reach);
  static int64_t total_cell_count(const Exec& exec, Distribution& distribution, Store& store);
};

template <class Exec> struct Halos {
  static void exchange(const Exec& exec, Distribution& distribution, StoreOf<Exec>& store,
                       const PropertySet& chosen);
  static void drop(const Exec& exec, StoreOf<Exec>& store);
};

template <class Exec> struct Routing {
  /// Calls `stage`, moves each edit to the rank that owns its cell, and calls `apply`.
  static void flush(const Exec& exec, Distribution& distribution, StoreOf<Exec>& store,
                    const std::function<Tally()>& stage,
                    const std::function<void(const Tally&)>& apply);
};

} // namespace blockwise::detail::sparse
