/// What says which samples to draw: see random.hpp.
#pragma once

#include <blockwise/detail/backend/annotations.hpp>
#include <blockwise/global_box.hpp>

#include <cstdint>

namespace blockwise {

/// A place in one of a seed's 2^64 independent streams, each of 2^64 samples:
/// `Seed{42}.with_stream(3).advanced(1000)`.
class Seed {
public:
  BLOCKWISE_FUNCTION constexpr explicit Seed(std::uint64_t value) : m_value(value) {}

  [[nodiscard]] BLOCKWISE_FUNCTION constexpr Seed with_stream(std::uint64_t stream) const {
    Seed other = *this;
    other.m_stream = stream;
    return other;
  }

  /// The place `samples` further on. A stream's first sample follows its last.
  [[nodiscard]] BLOCKWISE_FUNCTION constexpr Seed advanced(std::uint64_t samples) const {
    Seed later = *this;
    later.m_offset += samples;
    return later;
  }

  [[nodiscard]] BLOCKWISE_FUNCTION constexpr std::uint64_t value() const { return m_value; }
  [[nodiscard]] BLOCKWISE_FUNCTION constexpr std::uint64_t stream() const { return m_stream; }
  [[nodiscard]] BLOCKWISE_FUNCTION constexpr std::uint64_t offset() const { return m_offset; }

private:
  std::uint64_t m_value;
  std::uint64_t m_stream = 0;
  std::uint64_t m_offset = 0;
};

struct Normal {
  double mean = 0;
  double deviation = 1;
};

} // namespace blockwise
