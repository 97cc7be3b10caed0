#pragma once

#include <blockwise/detail/sparse/store.hpp>

namespace blockwise::detail::sparse {

template <class Exec> struct Contest {
  /// Gives each contested block its edits anew, one to a run, sorted by cell, action and values.
  /// Those of block `i` become numbers `starts[i]` to `starts[i + 1] - 1`.
  static void settle(const Exec& exec, StoreOf<Exec>& store, Touched* touched, int64_t count,
                     const uint32_t* starts, int64_t edit_count);
};

} // namespace blockwise::detail::sparse
