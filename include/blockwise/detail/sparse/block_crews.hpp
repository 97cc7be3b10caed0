// Launches the threads that apply the edits of each block: a single thread, or a GPU wave.
#pragma once

#include <blockwise/detail/backend/host_launch.hpp>
#include <blockwise/detail/backend/spaces.hpp>
#include <blockwise/detail/sparse/lone_crew.hpp>

#if defined(BLOCKWISE_DEVICE_COMPILER)
#include <blockwise/detail/sparse/wave_crew.hpp>
#endif

namespace blockwise::detail::sparse {

/// Calls `work(crew, i, touched[i])` for each block that the work does not `skip`. It says how many
/// `steps_for` a run a lone thread takes, and may `fetch` ahead for one.
template <class Exec, class Work>
void launch_crews(const char* label, const Exec& exec, const Touched* touched, int64_t count,
                  [[maybe_unused]] int64_t edit_count, const Work& work) {
  if constexpr (runs_on_host<Exec>) {
    Kokkos::parallel_for(label, index_range(exec, count), [&](int64_t i) {
      const Touched& soon = touched[min(i + 6, count - 1)];
      if (!work.skips(soon)) {
        work.fetch(soon, soon.runs[0]);
      }
      if (!work.skips(touched[i])) {
        LoneCrew<Work::most_words> crew;
        work(crew, i, Touched(touched[i]));
      }
    });
  } else {
#if defined(BLOCKWISE_DEVICE_COMPILER)
    using Kernel = CrewKernel<Work>;
    // Too long a batch would fetch more ahead than the cache keeps.
    const int64_t longest = clamp<int64_t>(512 * count / edit_count, 1, 32);
    const auto batch = int(clamp<int64_t>(count / (128 * multiprocessor_count(exec)), 1, longest));
    launch_teams(label, exec, int(ceil_div(count, batch * Kernel::team_size / 32)),
                 Kernel{work, touched, count, batch});
#endif
  }
}

} // namespace blockwise::detail::sparse
