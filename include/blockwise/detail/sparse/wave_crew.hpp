// The crew of a GPU wave, and the kernel that shares blocks out among waves and their lanes.
#pragma once

#include <blockwise/detail/backend/device_team.hpp>
#include <blockwise/detail/sparse/lone_crew.hpp>

namespace blockwise::detail::sparse {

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

} // namespace blockwise::detail::sparse
