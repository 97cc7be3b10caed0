// The parts of finding a value range that all back ends share.
#pragma once

#include "compress/block/scalar_math.hpp"
#include "compress/jobs.hpp"

namespace blockwise::detail {

/// From the smallest values, and the smallest of their negatives.
template <class Lanes>
BLOCKWISE_INLINE ValueRange range_of_lane(const Lanes& low, const Lanes& negated) {
  ValueRange range;
  BLOCKWISE_UNROLL
  for (int i = 0; i < ValueRange::kept; ++i) {
    // Which zero came first depends on the back end.
    range.lowest[i] = low.values[i] + 0.0;
    range.highest[i] = 0.0 - negated.values[i];
  }
  return range;
}

/// Collective. A team passes too few bytes at a time for both ends.
template <class Team> BLOCKWISE_INLINE ValueRange merge_in_team(Team& team, const ValueRange& own) {
  using End = scalar::SmallestLanes<double>;
  const auto join = [](End a, const End& b) {
    BLOCKWISE_UNROLL
    for (const double value : b.values) {
      a.include(value, NAN);
    }
    return a;
  };
  End lowest{};
  End negated{};
  BLOCKWISE_UNROLL
  for (int i = 0; i < ValueRange::kept; ++i) {
    lowest.values[i] = own.lowest[i];
    negated.values[i] = -own.highest[i];
  }
  lowest = team.reduce(lowest, join);
  return range_of_lane(lowest, team.reduce(negated, join));
}

/// Collective, after all workers have ended.
template <class Team, class T>
BLOCKWISE_FUNCTION void finish_range(Team& team, const RangeJob<T>& job) {
  ValueRange range;
  for (int worker = team.rank(); worker < job.workers; worker += Team::size) {
    range = merge(range, job.partial[worker]);
  }
  range = merge_in_team(team, range);
  if (team.rank() == 0) {
    job.control->range = range;
    job.control->ends = range.ends();
  }
}

} // namespace blockwise::detail
