// A prefix sum whose terms are computed and used on the fly.
#pragma once

#include <blockwise/detail/sparse/loops.hpp>
#include <blockwise/detail/sparse/store.hpp>

namespace blockwise::detail::sparse {

#if defined(BLOCKWISE_ENABLE_DEVICE)

/// Each team takes a stretch of the terms: first for its sum, and then again to use them. Kokkos's
/// own scan takes several times as long.
template <bool Uses, class Term, class Use> struct ScanKernel {
  static constexpr int team_size = 256;
  static constexpr int resident_teams = 4;
  static constexpr int batch = 4;

  Term term;
  Use use;
  int64_t count;
  int64_t stretch;
  uint64_t* sums; ///< the total, then one for each team

  BLOCKWISE_DEVICE void operator()(DeviceTeam<team_size>& team, int index) const {
    uint64_t sum = 0;
    if constexpr (Uses) {
      for (int other = team.rank(); other < index; other += team_size) {
        sum += sums[1 + other];
      }
      sum = team.sum(sum);
    }
    const int64_t end = min(count, (index + 1) * stretch);
    for (int64_t first = index * stretch; first < end; first += batch * team_size) {
      const int64_t own = first + team.rank() * (Uses ? batch : 1);
      constexpr int step = Uses ? 1 : team_size;
      uint64_t terms[batch];
      uint64_t own_sum = 0;
      BLOCKWISE_UNROLL
      for (int i = 0; i < batch; ++i) {
        terms[i] = own + i * step < end ? uint64_t(term(own + i * step)) : 0;
        own_sum += terms[i];
      }
      if constexpr (Uses) {
        uint64_t before = sum + team.scan(own_sum, own_sum);
        BLOCKWISE_UNROLL
        for (int i = 0; i < batch && own + i < end; ++i) {
          use(own + i, before, terms[i]);
          before += terms[i];
        }
      }
      sum += own_sum;
    }
    if constexpr (!Uses) {
      sum = team.sum(sum);
    }
    if (team.rank() == 0 && (!Uses || end == count)) {
      sums[Uses ? 0 : 1 + index] = sum;
    }
  }
};

#endif

inline constexpr int most_scan_teams = 1024;

/// All the memory that `enumerate` needs on a GPU.
template <class Exec> uint64_t* scan_sums(const Exec& exec, StoreOf<Exec>& store) {
  uint64_t* sums = nullptr;
  lend_from(exec, store.cache.sums, "blockwise::sparse::sums",
            [&](auto take) { take(sums, runs_on_host<Exec> ? 0 : 1 + most_scan_teams); });
  return sums;
}

/// Calls `use(i, sum of the terms before i, term(i))` once for each `i < count`, and returns the
/// sum of all. Fences.
template <class Exec, class Term, class Use>
uint64_t enumerate(const char* label, const Exec& exec, [[maybe_unused]] StoreOf<Exec>& store,
                   int64_t count, const Term& term, const Use& use) {
  uint64_t total = 0;
  if constexpr (runs_on_host<Exec>) {
    Kokkos::parallel_scan(
        label, index_range(exec, count),
        [&](int64_t i, uint64_t& sum, bool is_final) {
          const uint64_t own = term(i);
          if (is_final) {
            use(i, sum, own);
          }
          sum += own;
        },
        total);
  } else if (count > 0) {
#if defined(BLOCKWISE_ENABLE_DEVICE)
    constexpr int64_t round = 1024;
    uint64_t* sums = scan_sums(exec, store);
    const int64_t stretch = ceil_div(count, most_scan_teams * round) * round;
    const auto teams = int(ceil_div(count, stretch));
    if (teams > 1) {
      launch_teams(label, exec, teams,
                   ScanKernel<false, Term, Use>{term, use, count, stretch, sums});
    }
    launch_teams(label, exec, teams, ScanKernel<true, Term, Use>{term, use, count, stretch, sums});
    copy_bytes<Kokkos::HostSpace, typename Exec::memory_space>(exec, &total, sums, sizeof(total));
    exec.fence();
#endif
  }
  return total;
}

struct CellsInWord {
  const uint32_t* masks;
  BLOCKWISE_INLINE int operator()(int64_t word) const { return count_ones(masks[word]); }
};

struct NoteCellsBefore {
  int64_t* before_word;
  BLOCKWISE_INLINE void operator()(int64_t word, uint64_t before, uint64_t /*own*/) const {
    before_word[word] = int64_t(before);
  }
};

/// Numbers the cells that are set in `words` masks.
template <class Exec>
Numbering number_cells(const Exec& exec, StoreOf<Exec>& store, const uint32_t* masks, int64_t words,
                       RawBytes<typename Exec::memory_space>& memory) {
  int64_t* before_word = nullptr;
  lend_from(exec, memory, "blockwise::sparse::numbers",
            [&](auto take) { take(before_word, words); });
  const uint64_t count = enumerate("blockwise::sparse::number_cells", exec, store, words,
                                   CellsInWord{masks}, NoteCellsBefore{before_word});
  return {masks, before_word, int64_t(count)};
}

} // namespace blockwise::detail::sparse
