// The edits of one block, and the crew of one thread that applies them. A crew walks the edits in
// order, and has one mark for each cell.
#pragma once

#include <blockwise/detail/backend/memory_hints.hpp>
#include <blockwise/detail/sparse/blocks.hpp>
#include <blockwise/detail/sparse/edit_log.hpp>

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

} // namespace blockwise::detail::sparse
