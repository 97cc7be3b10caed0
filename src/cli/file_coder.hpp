#pragma once

#include "cli/runtime.hpp"
#include "cli/slabs.hpp"
#include "compress/format/container.hpp"

#include <blockwise/detail/compress/codec.hpp>

namespace blockwise::cli {

using detail::ContainerWriter;
using detail::FieldRef;
using detail::PerAxis;
using Fill = std::optional<FillValue>;

/// Compresses the fields that a file's slabs are made of.
template <class T> class FileCoder {
public:
  FileCoder(const Input& input, const Fill& fill)
      : m_input(input), m_fill(fill), m_axes(coded_axes(input.info())),
        m_slabs(input.info(), dtype_of<T>, block_grain(input.info())) {}

  [[nodiscard]] bool is_one_field() const {
    return m_slabs.count() <= 1 && m_input.info().extents.size() <= 3;
  }

  /// Calls `visit(origin, field)`, with the codec planned for that field. An empty array is one
  /// empty field, which carries the accuracy into the stream.
  template <class Visit> void for_each(const char* label, const Visit& visit) {
    const auto planned = [&](const PerAxis& origin, const FieldRef<T>& field) {
      if (!m_codec || field.extents != m_planned) {
        m_codec.emplace(Exec(), field.as_const());
        m_planned = field.extents;
        m_stream.reset(new std::uint8_t[m_capacity = max_stream_bytes(field.as_const())]);
      }
      visit(origin, field);
    };
    if (m_slabs.count() == 0) {
      planned({}, {nullptr, 1, {0, 1, 1}});
    }
    m_slabs.for_each(label, [&](std::int64_t number) {
      for_each_field<T>(m_slabs.read(number, m_input), m_axes, planned);
    });
  }

  ValueRange range() {
    ValueRange range;
    for_each("finding the range", [&](const PerAxis& /*origin*/, const FieldRef<T>& field) {
      range = merge(range, m_codec->value_range(field.as_const(), m_fill));
    });
    return range;
  }

  [[nodiscard]] ContainerWriter container(detail::Put put) const {
    return {m_input.info().extents, m_input.info().order == Order::fortran, std::move(put)};
  }

  void compress(const PerAxis& origin, const FieldRef<T>& field, const Accuracy& accuracy,
                ContainerWriter& container) {
    const std::uint64_t bytes =
        m_codec->compress(field.as_const(), accuracy, m_fill, {m_stream.get(), m_capacity});
    container.add({origin.begin(), origin.end()}, m_stream.get(), bytes, m_axes);
  }

  /// Restores the field that was compressed last.
  void restore(const FieldRef<T>& field) {
    m_codec->decompress({m_stream.get(), m_capacity}, field, std::nullopt);
  }

private:
  const Input& m_input;
  Fill m_fill;
  std::vector<int> m_axes;
  Slabs m_slabs;
  std::optional<detail::Codec<Exec, T>> m_codec;
  std::array<std::int64_t, 3> m_planned{};
  std::unique_ptr<std::uint8_t[]> m_stream;
  std::uint64_t m_capacity = 0;
};

template <class Work> void with_coder(const Input& input, const Fill& fill, const Work& work) {
  input.require_field();
  input.require_rank(1, detail::highest_rank);
  const QuietKokkos kokkos;
  with_real(input.type(), [&](auto zero) { work(FileCoder<decltype(zero)>(input, fill)); });
}

} // namespace blockwise::cli
