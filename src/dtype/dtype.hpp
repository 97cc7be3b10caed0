// From a DType to what it says of its values, and to a C++ type.
#pragma once

#include <blockwise/detail/backend/bits.hpp>
#include <blockwise/dtype.hpp>

namespace blockwise::detail {

struct DTypeFacts {
  const char* name;
  char kind; ///< NumPy's letter: b, i, u, f or c
  int bytes;
  int digits; ///< the binary digits of a value's magnitude
};

/// In the order of the enumeration.
inline constexpr DTypeFacts dtype_facts[] = {
    {"bool", 'b', 1, 1},       {"int8", 'i', 1, 7},        {"int16", 'i', 2, 15},
    {"int32", 'i', 4, 31},     {"int64", 'i', 8, 63},      {"uint8", 'u', 1, 8},
    {"uint16", 'u', 2, 16},    {"uint32", 'u', 4, 32},     {"uint64", 'u', 8, 64},
    {"float16", 'f', 2, 11},   {"float32", 'f', 4, 24},    {"float64", 'f', 8, 53},
    {"complex64", 'c', 8, 24}, {"complex128", 'c', 16, 53}};

inline const DTypeFacts& facts_of(DType type) { return dtype_facts[int(type)]; }

/// Aligned as std::complex, which asks for less than Kokkos::complex.
template <class T> struct ComplexParts {
  T real;
  T imaginary;
};
template <class T> inline constexpr bool has_parts = false;
template <class T> inline constexpr bool has_parts<ComplexParts<T>> = true;

/// Calls `visit` with a value of the type that holds `type` in memory, which is not float16.
template <class Visit> BLOCKWISE_INLINE void with_type(DType type, const Visit& visit) {
  switch (type) {
  case DType::int8:
    return visit(std::int8_t());
  case DType::int16:
    return visit(std::int16_t());
  case DType::int32:
    return visit(int32_t());
  case DType::int64:
    return visit(int64_t());
  case DType::uint16:
    return visit(std::uint16_t());
  case DType::uint32:
    return visit(uint32_t());
  case DType::uint64:
    return visit(uint64_t());
  case DType::float32:
    return visit(float());
  case DType::float64:
    return visit(double());
  case DType::complex64:
    return visit(ComplexParts<float>());
  case DType::complex128:
    return visit(ComplexParts<double>());
  default: // bool too
    return visit(uint8_t());
  }
}

} // namespace blockwise::detail
