// The threads that apply the edits of one block: a single thread, or a GPU wave. A crew walks the
// edits in order, and has one mark for each cell.
#pragma once

#include <blockwise/detail/backend/host_launch.hpp>
#include <blockwise/detail/backend/memory_hints.hpp>
#include <blockwise/detail/backend/spaces.hpp>
#include <blockwise/detail/sparse/blocks.hpp>
#include <blockwise/detail/sparse/edit_log.hpp>

#if defined(BLOCKWISE_DEVICE_COMPILER)
#include <blockwise/detail/backend/device_team.hpp>
#endif

namespace blockwise::detail::sparse {

/// A block that a flush has edits for.
struct Touched {
  const Run* runs;
  uint32_t run_count;
  int slot;
  uint32_t edit_count; ///< if they must be sorted
  int contested;       ///< whether some inserts may compete for a property of a cell
};

/// One edit of a run.
struct Edit {
  Run run;
  int rank;
  bool real; ///< false in the lanes of a wave that are left over

  [[nodiscard]] BLOCKWISE_INLINE bool erases() const { return real && run.action() == erase_cell; }
  [[nodiscard]] BLOCKWISE_INLINE bool inserts() const { return real && run.action() != erase_cell; }
  [[nodiscard]] BLOCKWISE_INLINE bool gives(int property) const {
    return real && (run.action() == insert_all || run.action() == property);
  }
  [[nodiscard]] BLOCKWISE_INLINE int offset(const std::uint16_t* offsets) const {
    return run.counts_up() ? run.offset() + rank : offsets[run.content + rank];
  }
  template <class T> BLOCKWISE_INLINE T value(const T* staged) const {
    if constexpr (sizeof(T) <= sizeof(run.content)) {
      if (run.holds_value()) {
        T held;
        const uint32_t bits = run.content;
        __builtin_memcpy(&held, &bits, sizeof(T));
        return held;
      }
    }
    return staged[run.content + rank];
  }
};

BLOCKWISE_INLINE void fetch_offsets(const std::uint16_t* offsets, const Run& run) {
  if (!run.counts_up()) {
    fetch_early(offsets + run.content, min(run.length(), 64) * sizeof(*offsets));
  }
}

template <int MostWords> class LoneCrew {
public:
  static constexpr bool is_lone = true;
  BLOCKWISE_INLINE static bool leads() { return true; }
  BLOCKWISE_INLINE static bool any(bool vote) { return vote; }
  BLOCKWISE_INLINE static void barrier() {}

  /// Calls `visit(edit, number)` for each edit, and returns how many there are.
  template <class Visit>
  BLOCKWISE_INLINE static uint32_t walk(const Touched& block, const Visit& visit) {
    uint32_t number = 0;
    BLOCKWISE_NO_UNROLL
    for (uint32_t i = 0; i < block.run_count; ++i) {
      const Run run = load_whole(block.runs + i);
      BLOCKWISE_NO_UNROLL
      for (int rank = 0; rank < run.length(); ++rank) {
        visit(Edit{run, rank, true}, number++);
      }
    }
    return number;
  }

  /// Merges `value` into `cell`. `taken()` says whether the cell has a value yet.
  template <int Bits, class T, class Taken, class Merge>
  BLOCKWISE_INLINE static void fold(bool due, bool /*contested*/, int offset, const T& value,
                                    T* cells, const Taken& taken, const Merge& merge) {
    if (due) {
      cells[offset] = taken() ? T(merge(cells[offset], value)) : value;
    }
  }

  BLOCKWISE_INLINE void clear_marks(int words) {
    for (int word = 0; word < words; ++word) {
      m_marks[word] = 0;
    }
  }
  /// Returns whether the mark was there before.
  BLOCKWISE_INLINE bool mark(int offset) {
    const bool before = is_active(m_marks, offset);
    set_bit(m_marks[offset >> 5], offset & 31);
    return before;
  }
  /// Marks the cells of a run that counts up, and returns whether any was marked before.
  BLOCKWISE_INLINE bool mark_run(const Run& run) {
    uint32_t before = 0;
    const int end = run.offset() + run.length();
    for (int first = run.offset(); first < end; first = (first | 31) + 1) {
      const uint32_t bits = uint32_t(low_bits<uint64_t>(min(end - first, 32))) << (first & 31);
      before |= m_marks[first >> 5] & bits;
      m_marks[first >> 5] |= bits;
    }
    return before != 0;
  }
  /// Calls `use(word, bits)` for each 32 marks.
  template <class Use> BLOCKWISE_INLINE void read_marks(int words, const Use& use) const {
    for (int word = 0; word < words; ++word) {
      use(word, m_marks[word]);
    }
  }

private:
  uint32_t m_marks[MostWords];
};

#if defined(BLOCKWISE_DEVICE_COMPILER)

/// Has the calls of `LoneCrew`, all of them collective but `mark`.
template <int MostWords> class WaveCrew {
public:
  static constexpr bool is_lone = false;

  /// Bit b of mark word w is cell 32 b + w, so that neighbouring cells never queue for one word.
  static constexpr int mark_words = ceil_div(MostWords, 32) * 32;

  BLOCKWISE_DEVICE explicit WaveCrew(uint32_t* marks) : m_marks(marks) {}

  BLOCKWISE_DEVICE static bool leads() { return Wave::lane() == 0; }
  BLOCKWISE_DEVICE static bool any(bool vote) { return Wave().ballot(vote) != 0; }
  BLOCKWISE_DEVICE static void barrier() { Wave::barrier(); }

  template <class Visit>
  BLOCKWISE_DEVICE static uint32_t walk(const Touched& block, const Visit& visit) {
    const Wave wave;
    const int lane = Wave::lane();
    uint32_t done = 0;
    for (uint32_t first = 0; first < block.run_count; first += Wave::size) {
      const int held = int(min(block.run_count - first, uint32_t(Wave::size)));
      const Run own = load_whole(block.runs + first + min(lane, held - 1));
      if (!any(own.length() < Wave::size * 3 / 4)) {
        for (int owner = 0; owner < held; ++owner) {
          const Run run{0, wave.from(owner, own.head), wave.from(owner, own.content)};
          visit(Edit{run, lane, lane < run.length()}, done + lane);
          done += run.length();
        }
        continue;
      }
      // Short runs are laid end to end, and each lane looks for the owner of its edit.
      const int length = lane < held ? own.length() : 0;
      const bool all_lone = !any(length > 1);
      const int end = all_lone ? min(lane + 1, held) : wave.sum_through(length);
      const int total = all_lone ? held : wave.from(Wave::size - 1, end);
      for (int number = lane; number - lane < total; number += Wave::size) {
        Edit edit{own, 0, number < total};
        if (!all_lone) {
          int owner = 0;
          for (int step = (1 << bit_width(held - 1)) / 2; step > 0; step /= 2) {
            owner += wave.from(owner + step - 1, end) <= number ? step : 0;
          }
          edit.run.head = wave.from(owner, own.head);
          edit.run.content = wave.from(owner, own.content);
          edit.rank = number - wave.from(owner, end - length);
        }
        visit(edit, done + number);
      }
      done += total;
    }
    return done;
  }

  /// Of the lanes that name one cell, the first takes in the values of the others, in order.
  template <int Bits, class T, class Taken, class Merge>
  BLOCKWISE_DEVICE static void fold(bool due, bool contested, int offset, T value, T* cells,
                                    const Taken& taken, const Merge& merge) {
    const Wave wave;
    LaneMask rivals = 0;
    if (contested) {
      rivals = wave.matching(offset, Bits) & wave.ballot(due);
      due = due && (rivals & Wave::lanes_below()) == 0;
      rivals = due ? rivals & (rivals - 1) : 0;
    }
    if (due && taken()) {
      value = merge(cells[offset], value);
    }
    while (contested && any(rivals != 0)) {
      const T next = wave.from(rivals != 0 ? trailing_zeros(rivals) : 0, value);
      if (rivals != 0) {
        value = merge(value, next);
        rivals &= rivals - 1;
      }
    }
    if (due) {
      cells[offset] = value;
    }
    if (contested) {
      barrier();
    }
  }

  BLOCKWISE_DEVICE void clear_marks(int words) {
    barrier();
    if (Wave::lane() < 32) {
      for (int first = 0; first < words; first += 32) {
        m_marks[first + Wave::lane()] = 0;
      }
    }
    barrier();
  }
  BLOCKWISE_DEVICE bool mark(int offset) {
    const int bit = offset >> 5 & 31;
    return get_bit(fetch_or(m_marks + (offset >> 10) * 32 + (offset & 31), 1U << bit), bit);
  }
  template <class Use> BLOCKWISE_DEVICE void read_marks(int words, const Use& use) const {
    barrier();
    for (int first = 0; first < words; first += 32) {
      const uint32_t column = m_marks[first + Wave::lane() % 32];
      uint32_t own = 0;
      for (int word = 0; word < min(words, 32); ++word) {
        const auto bits = uint32_t(Wave().ballot(get_bit(column, word)));
        own = word == Wave::lane() ? bits : own;
      }
      if (Wave::lane() < min(words, 32)) {
        use(first + Wave::lane(), own);
      }
    }
    barrier();
  }

private:
  uint32_t* m_marks;
};

/// Each of the first `batch` lanes of a wave takes a block, and calls in the others only if that
/// has many edits. Meanwhile what they will read is on its way.
template <class Work> struct CrewKernel {
  static constexpr int team_size = 256;
  static constexpr int resident_teams = 5;
  static constexpr int most_lone_steps = 16;
  using Crew = WaveCrew<Work::most_words>;

  Work work;
  const Touched* touched;
  int64_t count;
  int batch;

  struct Marks {
    uint32_t of_wave[team_size / Wave::size][Crew::mark_words];
  };

  BLOCKWISE_DEVICE void operator()(DeviceTeam<team_size>& team, int index) const {
    // The host counts 32 lanes to a wave, whatever the GPU has.
    const int64_t own = (int64_t(index) * team_size + team.rank()) / 32 * batch + team.rank() % 32;
    Touched block{};
    bool is_left = team.rank() % 32 < batch && own < count;
    if (is_left) {
      block = touched[own];
      is_left = !work.skips(block);
    }
    if (is_left && block.run_count <= most_lone_steps) {
      int steps = 0;
      BLOCKWISE_NO_UNROLL
      for (uint32_t i = 0; i < block.run_count; ++i) {
        steps += work.steps_for(block.runs[i]);
        work.fetch(block, block.runs[i]);
      }
      if (steps <= most_lone_steps) {
        LoneCrew<Work::most_words> alone;
        work(alone, own, block);
        is_left = false;
      }
    } else if (is_left) {
      fetch_early(block.runs, min(block.run_count, 64U) * sizeof(Run));
    }
    const Wave wave;
    Crew crew(team_storage<Marks>().of_wave[team.rank() / Wave::size]);
    for (LaneMask left = wave.ballot(is_left); left != 0; left &= left - 1) {
      work(crew, wave.from(trailing_zeros(left), own), wave.from(trailing_zeros(left), block));
    }
  }
};

#endif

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
