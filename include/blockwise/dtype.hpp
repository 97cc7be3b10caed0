/// The types of value that comparisons and files know, by NumPy's names.
#pragma once

#include <cstdint>
#include <type_traits>
#include <utility>

namespace blockwise {

/// `float16` occurs in files only, and is read into a wider type.
enum class DType : std::uint8_t {
  boolean,
  int8,
  int16,
  int32,
  int64,
  uint8,
  uint16,
  uint32,
  uint64,
  float16,
  float32,
  float64,
  complex64,
  complex128,
};

/// As in "float32".
[[nodiscard]] const char* name_of(DType type);
[[nodiscard]] int bytes_of(DType type);

namespace detail {

/// True of std::complex and Kokkos::complex.
template <class T>
concept is_complex = requires(const T& value) { value.imag(); };

template <class T> constexpr DType find_dtype() {
  if constexpr (is_complex<T>) {
    using Part = typename T::value_type;
    static_assert(std::is_same_v<Part, float> || std::is_same_v<Part, double>,
                  "A complex value must be made of float or double.");
    return sizeof(Part) == 4 ? DType::complex64 : DType::complex128;
  } else if constexpr (std::is_same_v<T, bool>) {
    return DType::boolean;
  } else if constexpr (std::is_integral_v<T> && sizeof(T) <= 8) {
    constexpr int doublings = sizeof(T) == 8 ? 3 : int(sizeof(T)) / 2;
    return DType(int(std::is_signed_v<T> ? DType::int8 : DType::uint8) + doublings);
  } else {
    static_assert(std::is_same_v<T, float> || std::is_same_v<T, double>,
                  "The values must be bool, integers, float, double or complex.");
    return sizeof(T) == 4 ? DType::float32 : DType::float64;
  }
}

} // namespace detail

template <class T> inline constexpr DType dtype_of = detail::find_dtype<std::remove_cv_t<T>>();

} // namespace blockwise
