// The compiled entries behind compress.hpp.
#pragma once

#include <blockwise/detail/bytes.hpp>
#include <blockwise/detail/view_checks.hpp>
#include <blockwise/stream.hpp>

#include <memory>

namespace blockwise::detail {

struct Container;

template <class Byte> struct ByteRef {
  Byte* data;
  std::uint64_t size;
};

template <class Exec, class View> auto byte_ref(const View& view) {
  check_reachable<Exec, View>();
  static_assert(int(View::rank) == 1 &&
                    std::is_same_v<typename View::non_const_value_type, std::uint8_t> &&
                    !std::is_same_v<typename View::array_layout, Kokkos::LayoutStride>,
                "A stream must be a contiguous View of std::uint8_t with rank 1.");
  return ByteRef<typename View::value_type>{view.data(), view.extent(0)};
}

template <class Exec, class View> ByteRef<const std::uint8_t> const_byte_ref(const View& view) {
  const auto bytes = byte_ref<Exec>(view);
  return {bytes.data, bytes.size};
}

template <class Exec>
auto allocate_stream(const Exec& exec, const char* label, std::uint64_t size) {
  return Kokkos::View<std::uint8_t*, typename Exec::memory_space>(
      Kokkos::view_alloc(exec, Kokkos::WithoutInitializing, std::string(label)), size);
}

/// Fences.
template <class From, class Exec>
auto copy_of_stream(const Exec& exec, const std::uint8_t* source, std::uint64_t size) {
  auto stream = allocate_stream(exec, "blockwise::compress::stream", size);
  copy_bytes<typename Exec::memory_space, From>(exec, stream.data(), source, size);
  exec.fence();
  return stream;
}

template <class Exec, class T, class View> FieldRef<const T> input_field(const View& field) {
  static_assert(std::is_same_v<typename View::non_const_value_type, T>,
                "The field must have the value type that this object was made for.");
  return field_ref<Exec>(field).as_const();
}

template <class Exec, class T, class View> FieldRef<T> output_field(const View& field) {
  (void)input_field<Exec, T>(field);
  return writable_field_ref<Exec>(field);
}

template <class Exec, class T> class Codec {
public:
  using Buffer = ByteRef<std::uint8_t>;
  using Bytes = ByteRef<const std::uint8_t>;
  using Fill = std::optional<FillValue>;

  Codec(const Exec& exec, const FieldRef<const T>& field);
  Codec(Codec&& other) noexcept;
  Codec& operator=(Codec&& other) noexcept;
  ~Codec();

  void start_compress(const FieldRef<const T>& field, const Accuracy& accuracy, const Fill& fill,
                      Buffer buffer);
  std::uint64_t compress(const FieldRef<const T>& field, const Accuracy& accuracy, const Fill& fill,
                         Buffer buffer);
  void start_decompress(Bytes stream, const FieldRef<T>& field);
  void decompress(Bytes stream, const FieldRef<T>& field, const std::optional<Origin>& origin);
  /// The same for a stream whose header and directory have been read.
  void decompress(const Container& container, const std::uint8_t* stream, const FieldRef<T>& field,
                  const std::optional<Origin>& origin);
  ValueRange value_range(const FieldRef<const T>& field, const Fill& fill);
  Outcome wait();

  [[nodiscard]] const Outcome* outcome() const;
  [[nodiscard]] std::uint64_t workspace_bytes() const;

private:
  class State;
  std::unique_ptr<State> m_state;
};

template <class T> std::uint64_t max_stream_bytes(const FieldRef<const T>& field);

template <class Exec>
StreamInfo read_stream_info(const Exec& exec, ByteRef<const std::uint8_t> stream);

} // namespace blockwise::detail
