/// The error-bounded compressor, for Views of float or double with rank 1 to 3 and any layout.
#pragma once

#include <blockwise/accuracy.hpp>
#include <blockwise/detail/compress/codec.hpp>
#include <blockwise/error.hpp>
#include <blockwise/stream.hpp>

namespace blockwise {

template <class Exec> using Stream = Kokkos::View<std::uint8_t*, typename Exec::memory_space>;

/// A buffer of this size holds the field's stream, whatever its values and the accuracy.
template <class View> std::uint64_t max_compressed_size(const View& field) {
  return detail::max_stream_bytes(detail::any_field_ref(field).as_const());
}

/// A plan: it owns all the workspace, so its calls allocate no Views, and it works on the instance
/// that it was given. Use one plan for each host thread or instance.
template <class Exec, class T> class Compressor {
public:
  using OutcomeView =
      Kokkos::View<const Outcome, typename Exec::memory_space, Kokkos::MemoryUnmanaged>;

  /// Plans for fields with the extents and layout of `field`, whose values are not read.
  template <class View>
  Compressor(const Exec& exec, const View& field) : m_codec(exec, input(field)) {}

  /// Writes the stream to the start of `buffer` and returns its size. Fences.
  template <class View, class Buffer>
  std::uint64_t compress(const View& field, const Accuracy& accuracy, const Buffer& buffer,
                         std::optional<FillValue> fill = std::nullopt) {
    return m_codec.compress(input(field), accuracy, fill, detail::byte_ref<Exec>(buffer));
  }

  /// Restores a whole field, into any layout. Bytes after the stream's end are ignored. Fences.
  template <class Bytes, class View> void decompress(const Bytes& stream, const View& field) {
    m_codec.decompress(detail::const_byte_ref<Exec>(stream), output(field), std::nullopt);
  }

  /// Restores the box that starts at `origin` and has the extents of `region`. Fences.
  template <class Bytes, class View>
  void decompress(const Bytes& stream, const View& region, const Origin& origin) {
    m_codec.decompress(detail::const_byte_ref<Exec>(stream), output(region), origin);
  }

  /// Does not fence: size and status go to `outcome()`.
  template <class View, class Buffer>
  void compress_async(const View& field, const Accuracy& accuracy, const Buffer& buffer,
                      std::optional<FillValue> fill = std::nullopt) {
    m_codec.start_compress(input(field), accuracy, fill, detail::byte_ref<Exec>(buffer));
  }

  /// Does not fence, so it cannot look at the header first: the stream must come from one call of
  /// `compress` on a field of these extents and this layout.
  template <class Bytes, class View> void decompress_async(const Bytes& stream, const View& field) {
    m_codec.start_decompress(detail::const_byte_ref<Exec>(stream), output(field));
  }

  /// The outcome of the latest call, for later work on the same instance. Lives as long as the
  /// plan.
  [[nodiscard]] OutcomeView outcome() const { return OutcomeView(m_codec.outcome()); }

  /// Fences, and returns the outcome of the latest call.
  [[nodiscard]] Outcome wait() { return m_codec.wait(); }

  /// The range of the finite values other than `fill`. Fences.
  template <class View>
  [[nodiscard]] ValueRange value_range(const View& field,
                                       std::optional<FillValue> fill = std::nullopt) {
    return m_codec.value_range(input(field), fill);
  }

  [[nodiscard]] std::uint64_t workspace_bytes() const { return m_codec.workspace_bytes(); }

private:
  template <class View> static auto input(const View& field) {
    return detail::input_field<Exec, T>(field);
  }
  template <class View> static auto output(const View& field) {
    return detail::output_field<Exec, T>(field);
  }

  detail::Codec<Exec, T> m_codec;
};

template <class Exec, class View>
Compressor(const Exec&, const View&) -> Compressor<Exec, typename View::non_const_value_type>;

// The calls below make a plan, use it once, and fence.

template <class Exec, class View>
[[nodiscard]] Stream<Exec> compress(const Exec& exec, const View& field, const Accuracy& accuracy,
                                    std::optional<FillValue> fill = std::nullopt) {
  Compressor plan(exec, field);
  const auto buffer =
      detail::allocate_stream(exec, "blockwise::compress::buffer", max_compressed_size(field));
  const std::uint64_t bytes = plan.compress(field, accuracy, buffer, fill);
  return detail::copy_of_stream<typename Exec::memory_space>(exec, buffer.data(), bytes);
}

template <class Exec, class Bytes, class View>
void decompress(const Exec& exec, const Bytes& stream, const View& field) {
  Compressor(exec, field).decompress(stream, field);
}

template <class Exec, class Bytes, class View>
void decompress(const Exec& exec, const Bytes& stream, const View& region, const Origin& origin) {
  Compressor(exec, region).decompress(stream, region, origin);
}

template <class Exec, class View>
[[nodiscard]] ValueRange value_range(const Exec& exec, const View& field,
                                     std::optional<FillValue> fill = std::nullopt) {
  return Compressor(exec, field).value_range(field, fill);
}

/// Reads and checks the header and the directory of boxes, but no block.
template <class Exec, class Bytes>
[[nodiscard]] StreamInfo stream_info(const Exec& exec, const Bytes& stream) {
  return detail::read_stream_info(exec, detail::const_byte_ref<Exec>(stream));
}

} // namespace blockwise
