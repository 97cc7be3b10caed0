// Where inserts and erasures wait for the flush.
//
// Edits that arrive one after another, with one action on one block, form a run. A flush sorts the
// runs and never moves their values. The log is cut into stripes, so that threads do not queue for
// one counter.
#pragma once

#include <blockwise/detail/backend/memory_hints.hpp>
#include <blockwise/detail/sparse/lattice.hpp>

#if defined(BLOCKWISE_DEVICE_COMPILER)
#include <blockwise/detail/backend/device_wave.hpp>
#endif

#include <mutex>

namespace blockwise::detail::sparse {

/// An action below `most_properties` inserts that one property.
inline constexpr int most_properties = 126;
inline constexpr int insert_all = 126;
inline constexpr int erase_cell = 127;

struct alignas(16) Run {
  uint64_t key;
  uint32_t head;    ///< the first offset, the action, `in_any_order`, and the length or else zero
  uint32_t content; ///< the first position in the log, or the value of a lone edit if that fits

  static constexpr int action_shift = most_block_bits;
  static constexpr int length_shift = action_shift + 8;
  static constexpr int longest = 2048;

  /// Unless this is set, the offsets count up from the first, and the log need not have them.
  static constexpr uint32_t in_any_order = 1U << (length_shift - 1);

  BLOCKWISE_INLINE static uint32_t head_of(int offset, int action, int length) {
    return uint32_t(offset) | uint32_t(action) << action_shift | uint32_t(length) << length_shift;
  }
  [[nodiscard]] BLOCKWISE_INLINE int offset() const { return int(head & low_bits(action_shift)); }
  [[nodiscard]] BLOCKWISE_INLINE int action() const { return int(head >> action_shift & 127); }
  [[nodiscard]] BLOCKWISE_INLINE int length() const { return max(int(head >> length_shift), 1); }
  [[nodiscard]] BLOCKWISE_INLINE bool counts_up() const { return (head & in_any_order) == 0; }
  [[nodiscard]] BLOCKWISE_INLINE bool holds_value() const { return head >> length_shift == 0; }
};

/// What a flush must be ready for.
enum Finding : uint64_t { has_erasures = 1, has_single_properties = 2, has_strays = 4 };

struct alignas(64) Notes {
  uint64_t ones;  ///< the bits that some key has
  uint64_t zeros; ///< the bits that some key lacks
  uint64_t findings;

  void add(uint64_t key, uint64_t more) {
    ones |= key;
    zeros |= ~key;
    findings |= more;
  }
};

struct Stripe {
  uint64_t claimed;         ///< runs in the high half, edits in the low
  uint64_t sealed;          ///< what `claimed` was before it first asked for too much
  uint64_t lost;            ///< edits that found no room
  alignas(64) char gap[64]; ///< keeps the notes out of the cache line that the claims change
  Notes notes;
  char rest[64];

  [[nodiscard]] BLOCKWISE_INLINE uint64_t filled(uint32_t length) const {
    return uint32_t(claimed) > length ? sealed : claimed;
  }
};

/// A small number that no other living thread has.
int take_thread_number();
std::mutex& crowd_mutex();

inline int thread_number() {
  static thread_local int number = -1;
  return __builtin_expect(number >= 0, 1) ? number : number = take_thread_number();
}

/// The value of an edit, if a run can hold it.
struct ShortValue {
  bool fits;
  uint32_t bits;

  template <class T> BLOCKWISE_INLINE static ShortValue of(const T& value) {
    ShortValue result{sizeof(T) <= sizeof(bits), 0};
    if constexpr (sizeof(T) <= sizeof(bits)) {
      __builtin_memcpy(&result.bits, &value, sizeof(T));
    }
    return result;
  }
};

struct alignas(16) EditLog {
  Stripe* stripes;
  Run* runs;
  std::uint16_t* offsets;
  uint32_t stripe_count;
  uint32_t stripe_length;

  // CPU thread t starts in stripe t and moves to unused ones. Threads past `writers - 1` share one.
  int writers;
  uint32_t* moves; ///< how far each writer has moved, and last the count of all moves

  /// Calls `store(position)` if the edit's values must go to the log.
  template <class Store>
  BLOCKWISE_INLINE void append(const Address& address, int action, ShortValue value,
                               const Store& store) const {
    const uint64_t findings = findings_of(address, action);
#if defined(BLOCKWISE_DEVICE_PASS)
    // With a whole wave, the hardware need not check the members at each exchange.
    const uint64_t subject = uint64_t(stripes) << 7 | uint64_t(action);
    const Wave present = Wave::present();
    if (present.all_agree_on(subject)) {
      append_together(Wave(), address, action, findings, value, store);
    } else {
      append_together(present.agreeing_on(subject), address, action, findings, value, store);
    }
#else
    std::unique_lock<std::mutex> crowd;
    store(append_alone(own_writer(crowd), address, action, findings, value));
#endif
  }

  /// On a CPU, several edits of one block at once. Calls `store(position, first, count)` for
  /// stretches of them.
  template <class Store>
  void append_many(const Address& block, int action, const std::uint16_t* given, int count,
                   const Store& store) const {
    std::unique_lock<std::mutex> crowd;
    const int writer = own_writer(crowd);
    for (int first = 0; first < count;) {
      const uint32_t own = stripe_with_room(writer);
      Stripe& stripe = stripes[own];
      const int length = min(count - first, int(stripe_length - uint32_t(stripe.claimed)));
      const uint32_t position = own * stripe_length + uint32_t(stripe.claimed);
      std::uint16_t jumps = 0;
      for (int i = 0; i < length; ++i) {
        jumps |= std::uint16_t(given[first + i] - given[first] - i);
      }
      std::memcpy(offsets + position, given + first, length * sizeof(*given));
      runs[own * stripe_length + (stripe.claimed >> 32)] = {
          block.key,
          Run::head_of(given[first], action, length) | (jumps != 0 ? Run::in_any_order : 0),
          position};
      stripe.claimed += one_run + length;
      stripe.notes.add(block.key, findings_of(block, action));
      store(position, first, length);
      first += length;
    }
  }

private:
  static constexpr uint64_t one_run = uint64_t(1) << 32;

  BLOCKWISE_INLINE static uint64_t findings_of(const Address& address, int action) {
    return (action == erase_cell ? has_erasures : uint64_t(0)) |
           (action < most_properties ? has_single_properties : uint64_t(0)) |
           (address.valid ? uint64_t(0) : has_strays);
  }

  [[nodiscard]] __attribute__((always_inline)) int
  own_writer(std::unique_lock<std::mutex>& crowd) const {
    const int writer = thread_number();
    if (__builtin_expect(writer < writers - 1, 1)) {
      return writer;
    }
    crowd = std::unique_lock(crowd_mutex());
    return writers - 1;
  }

  [[nodiscard]] __attribute__((always_inline)) uint32_t stripe_with_room(int writer) const {
    const uint32_t own = writer + moves[writer];
    const bool is_full = uint32_t(stripes[own].claimed) == stripe_length;
    return __builtin_expect(is_full, 0) ? move_on(writer, own) : own;
  }

  [[nodiscard]] __attribute__((always_inline)) uint32_t append_alone(int writer,
                                                                     const Address& address,
                                                                     int action, uint64_t findings,
                                                                     ShortValue value) const {
    const uint32_t own = stripe_with_room(writer);
    Stripe& stripe = stripes[own];
    const uint64_t claimed = stripe.claimed;
    const uint32_t position = own * stripe_length + uint32_t(claimed);
    Run* next = runs + own * stripe_length + (claimed >> 32);
    if (claimed != 0 && address.valid && next[-1].key == address.key &&
        next[-1].action() == action) {
      Run& run = next[-1];
      if (run.holds_value()) {
        run.head += 1 << Run::length_shift;
        run.content = position - 1;
      }
      const bool follows = uint32_t(address.offset - run.offset()) == position - run.content;
      run.head = (run.head | (follows ? 0 : Run::in_any_order)) + (1 << Run::length_shift);
      stripe.claimed = claimed + 1;
    } else {
      *next = {address.key, Run::head_of(address.offset, action, value.fits ? 0 : 1),
               value.fits ? value.bits : position};
      stripe.claimed = claimed + one_run + 1;
      stripe.notes.add(address.key, findings);
    }
    offsets[position] = std::uint16_t(address.offset);
    return position;
  }

  /// Without a free stripe the flush will fail, so the writer only counts from here on.
  [[nodiscard]] uint32_t move_on(int writer, uint32_t own) const {
    if (stripes[own].lost == 0) {
      const uint32_t next = writers + __atomic_fetch_add(moves + writers, 1, __ATOMIC_RELAXED);
      if (next < stripe_count) {
        moves[writer] = next - writer;
        return next;
      }
    }
    stripes[own].lost += stripe_length;
    stripes[own].claimed = 0;
    return own;
  }

#if defined(BLOCKWISE_DEVICE_PASS)
  struct Room {
    uint32_t stripe; ///< `stripe_count` if there is none
    uint32_t edits_before;
    uint32_t runs_before;
  };

  template <class Store>
  BLOCKWISE_DEVICE void append_together(const Wave& wave, const Address& address, int action,
                                        uint64_t findings, ShortValue value,
                                        const Store& store) const {

    const LaneMask earlier = wave.members() & Wave::lanes_below();
    const int previous = bit_width(earlier) - 1;
    const bool starts = (address.key != wave.from(previous, address.key)) | (earlier == 0);
    const LaneMask starters = wave.ballot(starts);
    const LaneMask jumpers = wave.ballot(address.offset != wave.from(previous, address.offset) + 1);

    Room room{};
    if (earlier == 0) {
      room = claim(count_ones(starters), count_ones(wave.members()));
    }
    note(address.key, findings);
    room = wave.from(wave.first(), room);
    if (room.stripe == stripe_count) {
      return;
    }

    const LaneMask later_starters = starters & ~Wave::lanes_below() << 1;
    const LaneMask before_next = (later_starters & -later_starters) - 1;
    const int starter = bit_width(starters & before_next) - 1;
    const LaneMask own_run = wave.members() & before_next & ~low_bits<LaneMask>(starter);
    const bool counts_up = (own_run & jumpers & ~starters) == 0;
    const bool held = value.fits && count_ones(own_run) == 1;

    const uint32_t base = room.stripe * stripe_length;
    const uint32_t position = base + room.edits_before + count_ones(earlier);
    if (starts) {
      store_whole(runs + (base + room.runs_before + count_ones(starters & earlier)),
                  Run{address.key,
                      Run::head_of(address.offset, action, held ? 0 : count_ones(own_run)) |
                          (counts_up ? 0 : Run::in_any_order),
                      held ? value.bits : position});
    }
    if (!counts_up) {
      offsets[position] = std::uint16_t(address.offset);
    }
    if (!held) {
      store(position);
    }
  }

  BLOCKWISE_DEVICE Room claim(int run_count, int edit_count) const {
    const uint32_t first = arbitrary_number() & (stripe_count - 1);
    uint32_t own = first;
    do {
      Stripe& stripe = stripes[own];
      if (own == first || uint32_t(load_afresh(&stripe.claimed)) <= stripe_length) {
        const uint64_t before = fetch_add(&stripe.claimed, run_count * one_run + edit_count);
        if (uint32_t(before) + edit_count <= stripe_length) {
          return {own, uint32_t(before), uint32_t(before >> 32)};
        }
        if (uint32_t(before) <= stripe_length) {
          stripe.sealed = before;
        }
        exchange(&stripe.claimed, stripe_length + 1); // or it would wrap around in the end
      }
      own = (own + 1) & (stripe_count - 1);
    } while (own != first && load_afresh(&stripes[first].lost) == 0);
    fetch_add(&stripes[first].lost, edit_count);
    return {stripe_count, 0, 0};
  }

  /// The notes come from the multiprocessor's cache. If they are stale, they lack bits.
  BLOCKWISE_DEVICE void note(uint64_t key, uint64_t findings) const {
    Notes& notes = stripes[multiprocessor_index() & (stripe_count - 1)].notes;
    if (((key & ~notes.ones) | (~key & ~notes.zeros) | (findings & ~notes.findings)) != 0) {
      fetch_or(&notes.ones, key);
      fetch_or(&notes.zeros, ~key);
      fetch_or(&notes.findings, findings);
    }
  }
#endif
};

} // namespace blockwise::detail::sparse
