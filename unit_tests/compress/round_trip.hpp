#pragma once

#include "support/arrays.hpp"

#include <blockwise/compress.hpp>

#include <cmath>

namespace test {

using blockwise::AbsoluteError;
using blockwise::Accuracy;
using blockwise::FillValue;
using blockwise::Origin;
using blockwise::Psnr;
using blockwise::RelativeError;
using Bytes = std::vector<std::uint8_t>;

/// A shape for each form of block, each with whole and cut blocks.
inline std::vector<Extents> shapes_of_each_form() { return {{37, 66, 70}, {150, 300}, {40000}}; }

template <class Space = Exec, class T>
Bytes compressed(const Array<T>& field, const Accuracy& accuracy, Layout layout = Layout::right,
                 std::optional<FillValue> fill = {}) {
  return Placed<T, Space>(field, layout).with_view([&](const auto& view) {
    Bytes stream = to_vector(blockwise::compress(Space(), view, accuracy, fill));
    REQUIRE(stream.size() <= blockwise::max_compressed_size(view));
    return stream;
  });
}

template <class T, class Space = Exec>
Array<T> restored(const Bytes& stream, const Extents& extents, Layout layout = Layout::right) {
  const Placed<T, Space> placed(Array<T>(extents, T(12345)), layout);
  placed.with_view(
      [&](const auto& view) { blockwise::decompress(Space(), to_space<Space>(stream), view); });
  return placed.fetch();
}

inline blockwise::StreamInfo info_of(const Bytes& stream) {
  return blockwise::stream_info(Exec(), to_space<Exec>(stream));
}

/// Exact: the difference is carried as a rounded part and its remainder.
inline bool within(double a, double b, double bound) {
  const double difference = a - b;
  const double part_of_b = difference - a;
  const double remainder = (a - (difference - part_of_b)) - (b + part_of_b);
  return std::abs(difference) < bound ||
         (std::abs(difference) == bound && (difference > 0 ? remainder <= 0 : remainder >= 0));
}

/// Values that are neither the same bits, nor finite and within a bound above zero.
template <class T> int misses(const Array<T>& field, const Array<T>& result, double bound) {
  int count = 0;
  for (std::size_t i = 0; i < field.values.size(); ++i) {
    const T a = field.values[i];
    const T b = result.values[i];
    using Bits = blockwise::detail::UnsignedOf<T>;
    const bool same = blockwise::detail::bit_cast<Bits>(a) == blockwise::detail::bit_cast<Bits>(b);
    count += int(!same && !(bound > 0 && within(a, b, bound)));
  }
  return count;
}

/// Checks the bound, and returns the ratio.
template <class T>
double check_bound(const Array<T>& field, double bound, Layout layout = Layout::right) {
  CAPTURE(field.extents, bound, layout);
  const Bytes stream = compressed(field, AbsoluteError{bound}, layout);
  CHECK(misses(field, restored<T>(stream, field.extents, layout), bound) == 0);
  return double(field.values.size() * sizeof(T)) / double(stream.size());
}

template <class T>
Array<T> cut(const Array<T>& field, const Origin& origin, const Extents& extents) {
  Array<T> part(extents);
  part.for_each_index([&](int i, int j, int k) {
    part(i, j, k) =
        field(i + int(origin.indices[0]), j + int(origin.indices[1]), k + int(origin.indices[2]));
  });
  return part;
}

template <class T> double range_of(const Array<T>& field) {
  const auto [low, high] = std::minmax_element(field.values.begin(), field.values.end());
  return double(*high) - double(*low);
}

template <class T> Array<T> scaled(Array<T> field, double factor, double offset = 0) {
  for (T& value : field.values) {
    value = T(value * factor + offset);
  }
  return field;
}

} // namespace test
