#include "compare/scalar_measure.hpp"

#include "backend/device_hints.hpp"
#include "backend/device_workspace.hpp"

#include <blockwise/detail/backend/device_team.hpp>

namespace blockwise::detail::comparing {
namespace device {

using namespace one;

constexpr int threads_in_team = 128;
constexpr int teams_on_multiprocessor = 4;
/// Of each array, in a thread's registers.
constexpr int bytes_under_way = 64;

/// One for each thread. They change once in a run, so registers are better spent on loads.
BLOCKWISE_DEVICE Totals* totals_of_threads() {
  struct Shared {
    alignas(Totals) char bytes[threads_in_team][sizeof(Totals)];
  };
  return reinterpret_cast<Totals*>(team_storage<Shared>().bytes);
}

/// Collective.
template <class Team> BLOCKWISE_DEVICE const Totals& total_of_team(Team& team) {
  Totals* totals = totals_of_threads();
  BLOCKWISE_NO_UNROLL
  for (int half = threads_in_team / 2; half > 0; half /= 2) {
    team.barrier();
    if (team.rank() < half) {
      Totals sum = totals[team.rank()];
      sum.add(totals[team.rank() + half]);
      totals[team.rank()] = sum;
    }
  }
  team.barrier();
  return totals[0];
}

/// The cells of a run that one thread takes: `count` of them, `step` apart in each array.
struct Share {
  int64_t expected;
  int64_t actual;
  int64_t expected_step;
  int64_t actual_step;
  int count;
  int lane;
  int streaming_width; ///< the threads of the run, if they read on through memory; or else 0

  /// With `Depth` cells for each thread under way, asks for a later such stretch. `cell` is this
  /// thread's first. Registers hold too few loads to keep the memory busy while the threads work.
  template <int Depth, class T> BLOCKWISE_DEVICE void fetch_ahead(const T* cell) const {
    constexpr int stretches = bytes_under_way / (Depth * sizeof(T));
    if (streaming_width > 0) {
      prefetch(cell + lane * (Depth - 1) + stretches * Depth * streaming_width);
    }
  }
};

template <Form F> BLOCKWISE_DEVICE Batch tally_carefully(const Job& job, Share share) {
  constexpr int depth = F == Form::real ? 4 : 2;
  CarefulTally<F, double> tally;
  const auto load = [&](const Operand& operand, int64_t& cell, int64_t step, auto& numbers) {
    with_type(operand.type, [&](auto zero) {
      using T = decltype(zero);
      const T* cells = static_cast<const T*>(operand.data) + cell;
      share.fetch_ahead<depth>(cells);
      T values[depth];
      BLOCKWISE_UNROLL
      for (int i = 0; i < depth; ++i) {
        values[i] = i < share.count ? cells[i * step] : zero;
      }
      BLOCKWISE_UNROLL
      for (int i = 0; i < depth; ++i) {
        numbers[i] = number_of<F>(values[i]);
      }
    });
    cell += depth * step;
  };
  for (; share.count > 0; share.count -= depth) {
    Number<double> expected[depth];
    Number<double> actual[depth];
    load(job.expected, share.expected, share.expected_step, expected);
    load(job.actual, share.actual, share.actual_step, actual);
    BLOCKWISE_UNROLL
    for (int i = 0; i < depth; ++i) {
      if (i < share.count) {
        tally.add(job.rule, expected[i], actual[i]);
      }
    }
  }
  return tally.batch();
}

/// Returns whether the batch stands. A `Step` other than 0 is that of both arrays.
template <class T, int Step>
BLOCKWISE_DEVICE bool tally_plain(const Job& job, Share share, const ValueRange& known,
                                  Batch& batch) {
  constexpr int depth = bytes_under_way / sizeof(T);
  const int64_t expected_step = Step != 0 ? Step : share.expected_step;
  const int64_t actual_step = Step != 0 ? Step : share.actual_step;
  const T* expected = static_cast<const T*>(job.expected.data) + share.expected;
  const T* actual = static_cast<const T*>(job.actual.data) + share.actual;
  PlainTally<T, double> tally;
  Extremes<T>& extremes = tally.extremes;
  constexpr bool filters = sizeof(T) == 8;
  if constexpr (filters) {
    extremes.lowest = known.lowest;
    extremes.second_lowest = known.second_lowest;
    extremes.second_highest = known.second_highest;
    extremes.highest = known.highest;
  }
  // All loads come first, so that they are under way together.
  const auto add = [&](int count) {
    T pairs[depth][2];
    share.fetch_ahead<depth>(expected);
    share.fetch_ahead<depth>(actual);
    BLOCKWISE_UNROLL
    for (int i = 0; i < depth; ++i) {
      pairs[i][0] = i < count ? *expected : 0;
      pairs[i][1] = i < count ? *actual : 0;
      expected += expected_step;
      actual += actual_step;
    }
    BLOCKWISE_UNROLL
    for (int i = 0; i < depth; ++i) {
      if (i < count) {
        tally.add_own(pairs[i][0], pairs[i][1]);
        tally.add_widened(job.rule, pairs[i][0], pairs[i][1]);
      }
    }
    BLOCKWISE_UNROLL
    for (int i = 0; i < depth; ++i) {
      if (i < count) {
        // The extremes of doubles cost as much as all else, and few values change them.
        if (const T value = pairs[i][0];
            !filters || (value < extremes.second_lowest && value != extremes.lowest) ||
            (value > extremes.second_highest && value != extremes.highest)) {
          if constexpr (filters) {
            keep_branch();
          }
          extremes.add(value, value);
        }
      }
    }
  };
  BLOCKWISE_NO_UNROLL
  for (; share.count >= depth; share.count -= depth) {
    add(depth);
  }
  if (share.count > 0) {
    add(share.count);
  }
  batch = tally.batch();
  return tally.stands(job.rule, batch);
}

/// Each run is shared by 2^`width_shift` threads. `Plain` is the type of both arrays, or void.
template <Form F, class Plain, int Step> struct TallyKernel {
  static constexpr int team_size = threads_in_team;
  static constexpr int resident_teams = teams_on_multiprocessor;

  Job job;
  Runs runs;
  int width_shift;
  bool streaming; ///< each group of threads takes consecutive runs
  int64_t runs_each;
  int groups;
  Totals* of_team;

  template <class Team> BLOCKWISE_DEVICE void operator()(Team& team, int index) const {
    const int width = 1 << width_shift;
    const int lane = team.rank() & (width - 1);
    const int group = (index * team_size + team.rank()) >> width_shift;
    const Place& step = runs.step();

    int64_t run = streaming ? group * runs_each : group;
    const int64_t end = streaming ? min(run + runs_each, runs.count()) : runs.count();
    Totals& totals = totals_of_threads()[team.rank()];
    totals = Totals();
    bool hopeful = true;
    for (; run < end; run += streaming ? 1 : groups) {
      const Place start = runs.start(run);
      const Share share{start.expected + lane * step.expected,
                        start.actual + lane * step.actual,
                        step.expected << width_shift,
                        step.actual << width_shift,
                        (runs.length_at(start) - lane + width - 1) >> width_shift,
                        lane,
                        streaming ? width : 0};
      Batch batch;
      bool done = false;
      if constexpr (!std::is_void_v<Plain>) {
        done = hopeful && tally_plain<Plain, Step>(job, share, totals.range, batch);
      }
      if (!done) {
        batch = tally_carefully<F>(job, share);
        hopeful = was_plain(job.rule, batch);
      }
      totals.add(batch, start.order);
    }
    const Totals& total = total_of_team(team);
    if (team.rank() == 0) {
      of_team[index] = total;
    }
  }
};

/// Each of two teams adds up the totals, and then looks for one of the cells.
template <Form F> struct SearchKernel {
  static constexpr int team_size = 512;
  static constexpr int resident_teams = 1;

  Job job;
  Runs cells;
  int batch_length;
  int teams;
  const Totals* of_team;
  Findings* findings;

  template <class Team> BLOCKWISE_DEVICE void operator()(Team& team, int index) const {
    if (team.rank() < threads_in_team) {
      Totals own;
      for (int i = team.rank(); i < teams; i += threads_in_team) {
        own.add(of_team[i]);
      }
      totals_of_threads()[team.rank()] = own;
    }
    const Totals& totals = total_of_team(team);

    const int64_t start = batch_of(totals, Sought(index));
    const auto length = int(clamp<int64_t>(cells.count() - start, 0, batch_length));
    int found = batch_length;
    for (int i = team.rank(); i < length; i += team_size) {
      const bool hit = is_sought<F>(job, totals, Sought(index), cells.start(start + i));
      found = hit ? min(found, i) : found;
    }
    found = team.reduce(found, [](int a, int b) { return min(a, b); });
    if (team.rank() == 0) {
      findings->cells[index] = found < length ? cell_at(job, cells.start(start + found)) : Cell();
      if (index == 0) {
        findings->totals = totals;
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
  constexpr int deepest = 64;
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

} // namespace device

template <class Exec>
Findings examine_on_device(const Exec& exec, const Job& job, const Rows& rows) {
  using namespace device;
  const int most_teams = multiprocessor_count(exec) * teams_on_multiprocessor;
  const DeviceWorkspace workspace(exec, sizeof(Findings) + most_teams * sizeof(Totals));
  auto* findings = static_cast<Findings*>(workspace.data());
  auto* of_team = reinterpret_cast<Totals*>(findings + 1);

  const Cut cut = cut_for(rows, most_teams * threads_in_team);
  const Runs runs(rows, cut.length, is_transposed(rows));
  const auto teams =
      int(min<int64_t>(most_teams, ceil_div(runs.count() << cut.width_shift, threads_in_team)));
  const int groups = teams * threads_in_team >> cut.width_shift;
  const bool dense = runs.step().expected == 1 && runs.step().actual == 1;
  const auto tally = [&](auto form, auto* plain, auto step) {
    using Kernel = TallyKernel<decltype(form)::value, std::remove_pointer_t<decltype(plain)>,
                               decltype(step)::value>;
    launch_teams("blockwise::compare::tally", exec, teams,
                 Kernel{job, runs, cut.width_shift, dense && cut.width_shift >= sector_shift,
                        ceil_div(runs.count(), groups), groups, of_team});
  };
  const std::integral_constant<int, 0> any_step;
  const auto tally_plain = [&](auto* plain) {
    const std::integral_constant<Form, Form::real> real;
    if (dense && cut.width_shift == widest_shift) {
      tally(real, plain, std::integral_constant<int, 1 << widest_shift>());
    } else {
      tally(real, plain, any_step);
    }
  };
  with_form(job.form, [&](auto form) {
    constexpr Form F = decltype(form)::value;
    if (job.is_plain(DType::float32)) {
      tally_plain(static_cast<float*>(nullptr));
    } else if (job.is_plain(DType::float64)) {
      tally_plain(static_cast<double*>(nullptr));
    } else {
      tally(form, static_cast<void*>(nullptr), any_step);
    }
    launch_teams("blockwise::compare::search", exec, sought_kinds,
                 SearchKernel<F>{job, Runs(rows, 1, false), cut.length, teams, of_team, findings});
  });
  Findings result;
  workspace.fetch(&result, sizeof(result));
  return result;
}

template Findings examine_on_device(const DeviceSpace&, const Job&, const Rows&);

} // namespace blockwise::detail::comparing
