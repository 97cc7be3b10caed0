// Sorts many segments on CPU threads.
#pragma once

#include <blockwise/detail/backend/host_launch.hpp>
#include <blockwise/detail/sort/arena.hpp>
#include <blockwise/detail/sort/host_worker.hpp>
#include <blockwise/detail/sort/segments.hpp>

#include <atomic>
#include <vector>

namespace blockwise::detail::sorting {

template <class Exec, class Order, class Segments> class HostSegmentSort {
  using List = typename Segments::List;
  using Entry = typename List::Entry;
  using Worker = HostWorker<Order, List>;

public:
  HostSegmentSort(Arena<Exec>& arena, const Order& order, const Segments& segments, int64_t longest)
      : m_exec(arena.exec()), m_order(order), m_segments(segments),
        m_keys(segments.start(segments.count) - segments.start(0)),
        m_workers(int(clamp<int64_t>(m_keys / keys_worth_a_thread, 1, m_exec.concurrency()))),
        m_longest_alone(m_workers == 1 ? longest
                                       : max(m_keys / (2 * m_workers), 2 * keys_worth_a_thread)),
        m_memory(m_workers) {
    const int64_t piece = min(longest, max(m_longest_alone, ceil_div(longest, m_workers)));
    arena.lend([&](const auto& take) {
      take(m_spare, longest > m_longest_alone ? longest : 0);
      for (int worker = 0; worker < m_workers; ++worker) {
        auto& own = m_memory[worker];
        own.words.size = Worker::copies ? max(piece, min(m_keys, words_per_batch)) : 0;
        own.scratch.size = Order::ranked ? (piece + 1) * sizeof(Slot<Order>) : 0;
        take(own.vectors, Order::total ? vectors_for(longest) : 0);
        take(own.words.data, own.words.size);
        take(own.scratch.data, own.scratch.size);
      }
    });
  }

  void run() const {
    const int64_t chunks = m_workers == 1 ? 1 : 16 * m_workers;
    std::atomic<int64_t> next_chunk{0};
    std::vector<int64_t> shared(2 * m_workers);
    std::atomic<int> shared_count{0};
    launch_workers("blockwise::sort::segments", m_exec, m_workers, [&](int rank) {
      Worker worker(m_order, m_memory[rank]);
      for (int64_t chunk = 0; (chunk = next_chunk++) < chunks;) {
        const int64_t end = first_of(chunk + 1, chunks);
        for (int64_t index = first_of(chunk, chunks); index < end; ++index) {
          if (const auto segment = m_segments[index]; segment.size > m_longest_alone) {
            shared[shared_count++] = index;
          } else {
            worker.add(segment.list, segment.size);
          }
        }
      }
      worker.finish();
    });
    for (int i = 0; i < shared_count; ++i) {
      sort_together(m_segments[shared[i]]);
    }
  }

private:
  static constexpr int64_t keys_worth_a_thread = 4096;
  static constexpr int64_t words_per_batch = 1 << 16;

  /// Chunks are equal in keys plus segments.
  [[nodiscard]] int64_t first_of(int64_t chunk, int64_t chunks) const {
    const int64_t weight = ceil_div(m_keys + m_segments.count, chunks) * chunk;
    int64_t low = 0;
    for (int64_t high = m_segments.count; low < high;) {
      const int64_t middle = (low + high) / 2;
      if (m_segments.start(middle) - m_segments.start(0) + middle < weight) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  /// Each thread sorts one piece, and then writes one piece in each round of merges.
  void sort_together(const Segment<List>& segment) const {
    const int64_t piece = max(ceil_div(segment.size, m_workers), keys_worth_a_thread);
    const int pieces = int(ceil_div(segment.size, piece));
    const auto size_of = [&](int rank) { return min(piece, segment.size - rank * piece); };
    launch_workers("blockwise::sort::pieces", m_exec, pieces, [&](int rank) {
      Worker worker(m_order, m_memory[rank]);
      worker.add(segment.list + rank * piece, size_of(rank));
      worker.finish();
    });
    std::vector<Merger<Entry>> mergers(pieces);
    for (int64_t run = piece; run < segment.size; run *= 2) {
      launch_workers("blockwise::sort::copy", m_exec, pieces, [&](int rank) {
        copy_out(segment.list + rank * piece, size_of(rank), m_spare + rank * piece);
      });
      Merger<Entry> rest;
      for (int rank = 0; rank < pieces; ++rank) {
        if (const int64_t first = rank * piece; rest.size() == 0) {
          const int64_t left = min(run, segment.size - first);
          rest = {m_spare + first, {first, left, min(run, segment.size - first - left)}};
        }
        mergers[rank] = rest.take_front(m_order.less, size_of(rank));
      }
      launch_workers("blockwise::sort::merge", m_exec, pieces, [&](int rank) {
        Merger<Entry> own = mergers[rank];
        own.run(m_order.less, segment.list);
      });
    }
  }

  const Exec& m_exec;
  const Order& m_order;
  const Segments& m_segments;
  int64_t m_keys;
  int m_workers;
  int64_t m_longest_alone; ///< a longer segment would hold up the other threads
  std::vector<WorkerMemory<Order>> m_memory;
  Entry* m_spare = nullptr;
};

} // namespace blockwise::detail::sorting
