// The lists of one call from the host: between offsets, or the rows of a matrix.
#pragma once

#include <blockwise/detail/backend/spaces.hpp>
#include <blockwise/detail/sort/sequence.hpp>
#include <blockwise/error.hpp>

namespace blockwise::detail::sorting {

template <class Entries, class Offsets> struct Between {
  using List = Entries;
  List all;
  Offsets offsets;
  int64_t count;
  int64_t total; ///< of keys, in a segment or not

  [[nodiscard]] BLOCKWISE_INLINE int64_t start(int64_t index) const {
    return int64_t(offsets[index]);
  }
  BLOCKWISE_INLINE Segment<List> operator[](int64_t index) const {
    return {all + start(index), start(index + 1) - start(index)};
  }
};

template <class Entries> struct Rows {
  using List = Entries;
  List all; ///< the first row
  int64_t key_step;
  int64_t value_step;
  int64_t count;
  int64_t length;
  int64_t total = count * length;

  [[nodiscard]] BLOCKWISE_INLINE int64_t start(int64_t index) const { return index * length; }
  BLOCKWISE_INLINE Segment<List> operator[](int64_t index) const {
    return {
        {displaced_by(all.keys, index * key_step), displaced_by(all.values, index * value_step)},
        length};
  }
};

template <class Exec> using Range = Kokkos::RangePolicy<Exec, Kokkos::IndexType<int64_t>>;

/// The largest `measure(i)` for `i < count`.
template <class Measure> struct Largest {
  Measure measure;

  KOKKOS_FUNCTION void operator()(int64_t index, int64_t& most) const {
    most = max(most, measure(index));
  }
  template <class Exec> [[nodiscard]] int64_t over(const Exec& exec, int64_t count) const {
    int64_t most = 0;
    Kokkos::parallel_reduce("blockwise::sort::survey", Range<Exec>(exec, 0, count), *this,
                            Kokkos::Max<int64_t>(most));
    return most;
  }
};

/// A segment's length, or more than any length if it is wrong; the most for the first such.
template <class Offsets> struct CheckedLength {
  static constexpr int64_t first_wrong = std::numeric_limits<int64_t>::max();
  Offsets offsets;
  int64_t count;
  int64_t total;

  KOKKOS_FUNCTION int64_t operator()(int64_t index) const {
    const auto start = int64_t(offsets[index]);
    const auto end = int64_t(offsets[min(index + 1, count)]);
    if (start < 0 || start > total) {
      return first_wrong - index;
    }
    return end < start || end > total ? first_wrong - index - 1 : end - start;
  }
};

template <class Offsets> struct FirstOffset {
  Offsets offsets;
  KOKKOS_FUNCTION int64_t operator()(int64_t /*index*/) const { return int64_t(offsets[0]); }
};

/// Throws unless the offsets rise, from no less than zero to no more than the number of keys.
template <class Exec, class List, class Offsets>
int64_t longest_of(const char* function, const Exec& exec, const Between<List, Offsets>& segments) {
  using Check = CheckedLength<Offsets>;
  if (segments.count < 0) {
    return 0;
  }
  const int64_t longest = Largest<Check>{{segments.offsets, segments.count, segments.total}}.over(
      exec, segments.count + 1);
  if (longest <= segments.total) {
    return longest;
  }
  const auto offset = [&](int64_t index) {
    return ElementOf<Offsets>(
               Largest<FirstOffset<Offsets>>{{segments.offsets + index}}.over(exec, 1)) +
           0;
  };
  const int64_t wrong = Check::first_wrong - longest;
  if (const auto value = int64_t(offset(wrong)); value < 0 || value > segments.total) {
    fail(function, "offset ", wrong, " is ", offset(wrong), ", but there are ", segments.total,
         " keys");
  }
  fail(function, "offset ", wrong, " is ", offset(wrong), ", less than the ", offset(wrong - 1),
       " before it");
}

template <class Exec, class List>
int64_t longest_of(const char* /*function*/, const Exec& /*exec*/, const Rows<List>& rows) {
  return rows.count > 0 ? rows.length : 0;
}

} // namespace blockwise::detail::sorting
