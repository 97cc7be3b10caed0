#include "backend/device_reduce.hpp"
#include "compare/device_tally.hpp"

namespace blockwise::detail::comparing {
namespace device {

constexpr int threads_in_team = 128;
constexpr int teams_on_multiprocessor = 4;

/// Each run is shared by a group of 2^`width_shift` threads.
template <class Tally> struct TallyKernel {
  static constexpr int team_size = threads_in_team;
  static constexpr int resident_teams = teams_on_multiprocessor;
  using Result = Totals;

  Job job;
  Runs runs;
  int width_shift;
  int groups;

  BLOCKWISE_DEVICE void operator()(int thread, Totals& totals) const {
    const int width = 1 << width_shift;
    const int lane = thread & (width - 1);
    const Place& step = runs.step();
    Tally tally;
    for (int64_t run = thread >> width_shift; run < runs.count(); run += groups) {
      const Place start = runs.start(run);
      const Share share{start.expected + lane * step.expected,
                        start.actual + lane * step.actual,
                        step.expected << width_shift,
                        step.actual << width_shift,
                        (runs.length_at(start) - lane + width - 1) >> width_shift,
                        lane,
                        width};
      totals.add(tally(job, share, totals.range), start.order);
    }
  }
};

/// Of each kind, the earliest.
struct SoughtCells {
  Cell cells[sought_kinds];

  BLOCKWISE_INLINE void add(Sought sought, const Cell& cell) {
    if (cell.order < cells[sought].order) {
      cells[sought] = cell;
    }
  }
  BLOCKWISE_INLINE void add(const SoughtCells& other) {
    add(first_mismatch, other.cells[first_mismatch]);
    add(worst_difference, other.cells[worst_difference]);
  }
};

/// Each thread looks at one cell of each batch that the totals name.
template <Form F> struct SearchKernel {
  static constexpr int team_size = threads_in_team;
  static constexpr int resident_teams = 1;
  using Result = SoughtCells;

  Job job;
  Runs cells;
  Totals totals;

  BLOCKWISE_DEVICE void operator()(int thread, SoughtCells& found) const {
    BLOCKWISE_NO_UNROLL
    for (int kind = 0; kind < sought_kinds; ++kind) {
      const auto sought = Sought(kind);
      if (const int64_t start = batch_of(totals, sought); thread < cells.count() - start) {
        const Place place = cells.start(start + thread);
        if (is_sought<F>(job, totals, sought, place)) {
          found.add(sought, cell_at(job, place));
        }
      }
    }
  }
};

constexpr int widest_shift = 5;
constexpr int sector_shift = 3;
/// Between layouts, a load then takes whole sectors across the rows, and half of one along them.
constexpr int across_shift = 2;

/// How many threads share a run, and how long it is.
struct Cut {
  int width_shift;
  int length;
};

Cut cut_for(const Rows& rows, int64_t threads) {
  const int deepest = is_transposed(rows) ? 64 : 128;
  const int64_t row = rows.row().extent;
  // Small arrays are spread over all threads. Large ones give each thread long stretches, over
  // which its totals need no update; but a row's threads should still fill a memory sector.
  const auto depth = int(clamp<int64_t>(ceil_div(rows.size(), 4 * threads) * 4, 4, deepest));
  const auto shift_for = [&](int cells_each) {
    return min(bit_width(uint64_t(ceil_div(row, cells_each) - 1)), widest_shift);
  };
  const int shift = is_transposed(rows) ? min(shift_for(depth), across_shift)
                                        : max(shift_for(depth), min(shift_for(16), sector_shift));
  return {shift, depth << shift};
}

Totals total_of(const DeviceSpace& exec, const Job& job, const Runs& runs, int width_shift,
                int most_teams) {
  const auto teams =
      int(min<int64_t>(ceil_div(runs.count() << width_shift, threads_in_team), most_teams));
  const int groups = teams * threads_in_team >> width_shift;
  Totals totals;
  const auto reduce_with = [&](auto tally) {
    totals = reduce_teams("blockwise::compare::tally", exec, teams,
                          TallyKernel<decltype(tally)>{job, runs, width_shift, groups});
  };
  const bool plain =
      with_plain_pair(job, [&](auto pair) { reduce_with(PairTally<decltype(pair)>()); });
  if (!plain) {
    with_form(job.form, [&](auto form) { reduce_with(AnyTally<decltype(form)::value>()); });
  }
  return totals;
}

} // namespace device

template <class Exec>
Findings examine_on_device(const Exec& exec, const Job& job, const Rows& rows) {
  using namespace device;
  const int most_teams = multiprocessor_count(exec) * teams_on_multiprocessor;
  const Cut cut = cut_for(rows, most_teams * threads_in_team);
  Findings findings;
  findings.totals =
      total_of(exec, job, Runs(rows, cut.length, is_transposed(rows)), cut.width_shift, most_teams);
  if (findings.totals.worst != nowhere) {
    with_form(job.form, [&](auto form) {
      const SearchKernel<decltype(form)::value> search{job, Runs(rows, 1, false), findings.totals};
      const SoughtCells found = reduce_teams("blockwise::compare::search", exec,
                                             ceil_div(cut.length, threads_in_team), search);
      std::copy_n(found.cells, sought_kinds, findings.cells);
    });
  }
  return findings;
}

template Findings examine_on_device(const DeviceSpace&, const Job&, const Rows&);

} // namespace blockwise::detail::comparing
