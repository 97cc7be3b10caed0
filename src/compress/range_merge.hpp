// The parts of finding a value range that all back ends share.
#pragma once

#include "compress/jobs.hpp"

namespace blockwise::detail {

template <class Team> BLOCKWISE_INLINE ValueRange merge_in_team(Team& team, const ValueRange& own) {
  return team.reduce(own, [](const ValueRange& a, const ValueRange& b) { return merge(a, b); });
}

template <class Lanes> BLOCKWISE_INLINE ValueRange range_of_lane(const Lanes& lane) {
  return {lane.lowest, lane.second_lowest, lane.second_highest, lane.highest};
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
    // Which zero came first depends on the back end.
    job.control->range = {range.lowest + 0.0, range.second_lowest + 0.0, range.second_highest + 0.0,
                          range.highest + 0.0};
  }
}

} // namespace blockwise::detail
