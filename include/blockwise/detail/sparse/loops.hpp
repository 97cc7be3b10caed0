// Launches whose shape differs between a CPU and a GPU.
#pragma once

#include <blockwise/detail/backend/host_launch.hpp>
#include <blockwise/detail/backend/spaces.hpp>
#include <blockwise/detail/sparse/blocks.hpp>

namespace blockwise::detail::sparse {

template <class Exec, class Work>
void for_each(const char* label, const Exec& exec, int64_t count, const Work& work) {
  Kokkos::parallel_for(label, index_range(exec, count), work);
}

/// The parts `first`, `first + step` and so on, before `end`.
struct Share {
  int first;
  int end;
  int step;
};

template <class Exec, class Work> struct OverParts {
  Work work;
  int parts;
  int thread_bits;

  BLOCKWISE_INLINE void operator()(int64_t i) const {
    if constexpr (runs_on_host<Exec>) {
#if !defined(BLOCKWISE_DEVICE_PASS)
      all_of(i);
#endif
    } else {
      work(i >> thread_bits, Share{int(i & low_bits(thread_bits)), parts, 1 << thread_bits});
    }
  }

  __attribute__((noinline, flatten)) void all_of(int64_t whole) const {
    work(whole, Share{0, parts, 1});
  }
};

/// Calls `work(whole, share)` until it has had all `parts` of each whole: in one call on a CPU, and
/// in up to 64 neighbouring threads on a GPU.
template <class Exec, class Work>
void for_each_part(const char* label, const Exec& exec, int64_t wholes, int parts,
                   const Work& work) {
  const int thread_bits = runs_on_host<Exec> ? 0 : min(bit_width(uint32_t(parts - 1)), 6);
  for_each(label, exec, wholes << thread_bits, OverParts<Exec, Work>{work, parts, thread_bits});
}

/// Calls `visit(cell, rest...)` for the cells that are set in `words` masks, or if `Numbered`,
/// `visit(cell, its number among those)`. A CPU takes a word at a time; a GPU thread one bit of
/// several words, whose loads can then overlap.
template <class Exec, class Visit, bool Numbered, class Value = void> struct OverCells {
  using value_type = Value;
  static constexpr int batch = 4;

  Numbering numbering;
  int64_t words;
  Visit visit;

  [[nodiscard]] auto range(const Exec& exec) const {
    return index_range(exec, runs_on_host<Exec> ? words : ceil_div(words, batch) * 32);
  }

  template <class... Rest> BLOCKWISE_INLINE void operator()(int64_t i, Rest&... rest) const {
    if constexpr (runs_on_host<Exec>) {
      const uint32_t bits = numbering.masks[i];
      int64_t number = Numbered ? numbering.before_word[i] : 0;
      if (bits == ~0U) {
        for (int bit = 0; bit < 32; ++bit) {
          call(i * 32 + bit, number + bit, rest...);
        }
      } else {
        for (uint32_t left = bits; left != 0; left &= left - 1) {
          call(i * 32 + trailing_zeros(left), number++, rest...);
        }
      }
    } else {
      const int64_t first = (i >> 5) * batch;
      const auto bit = int(i & 31);
      uint32_t bits[batch];
      uint32_t common = ~0U;
      BLOCKWISE_UNROLL
      for (int n = 0; n < batch; ++n) {
        bits[n] = first + n < words ? numbering.masks[first + n] : 0;
        common &= bits[n];
      }
      int64_t before = Numbered ? numbering.before_word[first] : 0;
      if (common == ~0U) {
        BLOCKWISE_UNROLL
        for (int n = 0; n < batch; ++n) {
          call(first * 32 + bit + n * 32, before + bit + n * 32, rest...);
        }
        return;
      }
      BLOCKWISE_UNROLL
      for (int n = 0; n < batch; ++n) {
        if (get_bit(bits[n], bit)) {
          call((first + n) * 32 + bit, before + count_ones(bits[n] & low_bits(bit)), rest...);
        }
        before += count_ones(bits[n]);
      }
    }
  }

private:
  template <class... Rest>
  BLOCKWISE_INLINE void call(int64_t cell, [[maybe_unused]] int64_t number, Rest&... rest) const {
    if constexpr (Numbered) {
      visit(cell, number);
    } else {
      visit(cell, rest...);
    }
  }
};

template <class Exec, class Visit>
void for_each_set(const char* label, const Exec& exec, const uint32_t* masks, int64_t words,
                  const Visit& visit) {
  const OverCells<Exec, Visit, false> loop{{masks, nullptr, 0}, words, visit};
  Kokkos::parallel_for(label, loop.range(exec), loop);
}

template <class Exec, class Visit>
void for_each_numbered(const char* label, const Exec& exec, const Numbering& numbering,
                       int64_t words, const Visit& visit) {
  const OverCells<Exec, Visit, true> loop{numbering, words, visit};
  Kokkos::parallel_for(label, loop.range(exec), loop);
}

/// The type that a reduction into `Result`, a variable, a View or a Kokkos reducer, works in.
template <class Result> struct Reduced {
  using Type = Result;
};
template <class Result>
  requires Kokkos::is_view<Result>::value || requires { typename Result::reducer; }
struct Reduced<Result> {
  using Type = typename Result::value_type;
};

template <class Functor, class T>
concept has_join = requires(Functor& functor, T& value) { functor.join(value, value); };

} // namespace blockwise::detail::sparse
