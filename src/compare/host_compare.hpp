// The CPU's side of a comparison.
#pragma once

#include "compare/job.hpp"

namespace blockwise::detail::comparing {

/// The runs that the cells are best taken in.
Runs host_runs(const Rows& rows);

/// Of the runs from `first` to before `end`.
Totals total_on_host(const Job& job, const Runs& runs, int64_t first, int64_t end);

Cell find_on_host(const Job& job, const Rows& rows, const Totals& totals, Sought sought);

/// Rows of contiguous cells, from the start of each of a job's arrays.
struct Patch {
  int length;
  int rows;
  int64_t expected_step;
  int64_t actual_step;
};

/// `batch` comes in as the one before, which this one probably resembles. Its range is right only
/// once it is merged with the `known` one.
void tally_on_host(const Job& job, const Patch& patch, const SeenRange& known, Batch& batch);

} // namespace blockwise::detail::comparing
