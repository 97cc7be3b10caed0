/// The ways to say how close a restored field must be.
#pragma once

#include <blockwise/value_range.hpp>

#include <cstdint>
#include <optional>

namespace blockwise {

/// Every value comes back within `bound`. Zero is lossless.
struct AbsoluteError {
  double bound;
};

/// Every value comes back within `fraction` times the range. Giving the range saves a pass.
struct RelativeError {
  double fraction;
  std::optional<ValueRange> range = std::nullopt;
};

/// Aims at a peak signal-to-noise ratio, with the range as the peak. No pointwise bound.
struct Psnr {
  double decibels;
  std::optional<ValueRange> range = std::nullopt;
};

/// Rounds every value to the nearest multiple of a step: the largest power of two that is at most
/// twice `bound`. Compressing the result again changes nothing, so errors cannot add up.
struct LatticeError {
  double bound;
};

/// A value that marks missing data. It comes back exactly, and is no part of the range.
struct FillValue {
  double value;
};

enum class Mode : std::uint8_t { absolute, relative, psnr, lattice };

/// Any of the four.
struct Accuracy {
  // NOLINTBEGIN(google-explicit-constructor): callers pass the four types above
  Accuracy(const AbsoluteError& error) : mode(Mode::absolute), setting(error.bound) {}
  Accuracy(const RelativeError& error)
      : mode(Mode::relative), setting(error.fraction), range(error.range) {}
  Accuracy(const Psnr& psnr) : mode(Mode::psnr), setting(psnr.decibels), range(psnr.range) {}
  Accuracy(const LatticeError& error) : mode(Mode::lattice), setting(error.bound) {}
  // NOLINTEND(google-explicit-constructor)

  Mode mode;
  double setting;
  std::optional<ValueRange> range;
};

} // namespace blockwise
