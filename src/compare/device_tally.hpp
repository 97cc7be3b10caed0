// How a GPU thread tallies its share of a run.
#pragma once

#include "backend/device_hints.hpp"
#include "compare/scalar_measure.hpp"

#include <blockwise/detail/backend/memory_hints.hpp>

namespace blockwise::detail::comparing::device {

using namespace one;

/// Of each array, in a thread's registers.
constexpr int bytes_under_way = 64;

/// The cells of a run that one thread takes: `count` of them, `step` apart in each array.
struct Share {
  int64_t expected;
  int64_t actual;
  int64_t expected_step;
  int64_t actual_step;
  int count;
  int lane;
  int width; ///< the threads of the run
};

template <Form F> BLOCKWISE_DEVICE Batch tally_carefully(const Job& job, Share share) {
  constexpr int depth = F == Form::real ? 4 : 2;
  constexpr int threads_in_sector = 8;
  CarefulTally<F, double> tally;
  const auto load = [&](const Operand& operand, int64_t& cell, int64_t step, auto& numbers) {
    with_type(operand.type, [&](auto zero) {
      using T = decltype(zero);
      const T* cells = static_cast<const T*>(operand.data) + cell;
      if (step == share.width && share.width >= threads_in_sector) {
        // Registers hold too few of these loads to keep the memory busy while the threads work.
        fetch_early(cells + share.lane * (depth - 1) + bytes_under_way / sizeof(T) * share.width);
      }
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

/// The extremes of doubles cost as much as all else, and few values change them.
BLOCKWISE_DEVICE void add_if_extreme(Extremes<double>& extremes, double value) {
  if ((value < extremes.second_lowest && value != extremes.lowest) ||
      (value > extremes.second_highest && value != extremes.highest)) {
    keep_branch();
    extremes.add(value, value);
  }
}

/// Returns whether the batch stands.
template <class Pair, Care C>
BLOCKWISE_DEVICE bool tally_plain(const Job& job, Share share, const SeenRange& known,
                                  Batch& batch) {
  using E = typename Pair::Expected;
  using A = typename Pair::Actual;
  constexpr bool in_floats = std::is_same_v<Pair, PlainPair<float, float>> || sizeof(E) < 4;
  using N = std::conditional_t<in_floats, float, double>;
  constexpr int depth = bytes_under_way / max(sizeof(float), max(sizeof(E), sizeof(A)));
  const E* expected = static_cast<const E*>(job.expected.data) + share.expected;
  const A* actual = static_cast<const A*>(job.actual.data) + share.actual;
  PlainTally<N, double, Pair::spacing, C> tally;
  if constexpr (!in_floats) {
    tally.extremes.lowest = known.lowest[0];
    tally.extremes.second_lowest = known.lowest[1];
    tally.extremes.second_highest = known.highest[1];
    tally.extremes.highest = known.highest[0];
  }
  // All loads come first, so that they are under way together.
  const auto add = [&](int count) {
    E expected_values[depth];
    A actual_values[depth];
    BLOCKWISE_UNROLL
    for (int i = 0; i < depth; ++i) {
      expected_values[i] = i < count ? *expected : 0;
      actual_values[i] = i < count ? *actual : 0;
      expected += share.expected_step;
      actual += share.actual_step;
    }
    BLOCKWISE_UNROLL
    for (int i = 0; i < depth; ++i) {
      if (i < count) {
        const N value = expected_values[i];
        tally.add(job.rule, value, actual_values[i]);
        if constexpr (in_floats) {
          tally.extremes.add_unless(C == Care::some && is_nan(value), value);
        }
      }
    }
    // Branches come last, so that the work on several cells can overlap.
    if constexpr (!in_floats) {
      BLOCKWISE_UNROLL
      for (int i = 0; i < depth; ++i) {
        if (i < count) {
          add_if_extreme(tally.extremes, expected_values[i]);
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

/// For any job of this form.
template <Form F> struct AnyTally {
  BLOCKWISE_DEVICE Batch operator()(const Job& job, const Share& share,
                                    const SeenRange& /*known*/) const {
    return tally_carefully<F>(job, share);
  }
};

/// Starts each batch with the care that the one before needed.
template <class Pair> class PairTally {
public:
  BLOCKWISE_DEVICE Batch operator()(Job job, const Share& share, const SeenRange& known) {
    Batch batch;
    const bool done =
        m_care == Care::none && tally_plain<Pair, Care::none>(job, share, known, batch);
    if constexpr (!Pair::is_whole) {
      if (!done) {
        if (m_care == Care::full || !tally_plain<Pair, Care::some>(job, share, known, batch)) {
          // As constants, these leave out the code for every other type.
          job.expected.type = dtype_of<typename Pair::Expected>;
          job.actual.type = dtype_of<typename Pair::Actual>;
          job.rule.spacing = Pair::spacing;
          job.rule.error_scale = job.rule.size_scale = 1;
          batch = tally_carefully<Form::real>(job, share);
        }
        m_care = care_for(job.rule, batch);
      }
    }
    return batch;
  }

private:
  Care m_care = Care::none;
};

} // namespace blockwise::detail::comparing::device
