// Arguments that reach every part of an inverse error function's domain.
#pragma once

#include "erf/ulp_error.hpp"

#include <limits>
#include <random>
#include <vector>

namespace test {

/// A third are uniform. The rest approach the middle and the ends, as closely as T allows.
template <class T> std::vector<T> spread_arguments(InverseErf function, std::size_t count) {
  using Limits = std::numeric_limits<T>;
  const Domain domain = domain_of(function);
  const double landmarks[] = {domain.low, (domain.low + domain.high) / 2, domain.high};
  std::mt19937_64 random(1);
  const auto fraction = [&] { return double(random() >> 11) * 0x1p-53; };
  std::vector<T> arguments;
  while (arguments.size() < count) {
    const double landmark = landmarks[random() % 3];
    const int deepest = Limits::digits - (landmark == 0 ? Limits::min_exponent : 0);
    // Shallow binades have the most pieces, so they get more arguments.
    const int depth = 1 + int(random() % (random() % 2 == 0 ? deepest : 12));
    const double distance = std::ldexp(1 + fraction(), -depth) * (random() % 2 == 0 ? 1 : -1);
    const bool uniform = arguments.size() % 3 == 0;
    const T argument =
        T(uniform ? domain.low + fraction() * (domain.high - domain.low) : landmark + distance);
    if (domain.holds(argument)) {
      arguments.push_back(argument);
    }
  }
  return arguments;
}

/// Each half binade's edge, measured from zero and from the ends, with its two neighbours.
template <class T> std::vector<T> edge_arguments(InverseErf function) {
  const Domain domain = domain_of(function);
  std::vector<T> arguments;
  // NOLINTNEXTLINE(bugprone-float-loop-counter): doubling is exact
  for (T binade = std::numeric_limits<T>::denorm_min(); binade < 2; binade *= 2) {
    for (const T distance : {binade, T(1.5) * binade}) {
      for (const T edge : {distance, T(domain.low) + distance, T(domain.high) - distance}) {
        for (const T argument : {std::nextafter(edge, T(-2)), edge, std::nextafter(edge, T(3))}) {
          if (domain.holds(edge) && domain.holds(argument)) {
            arguments.push_back(argument);
          }
        }
      }
    }
  }
  return arguments;
}

} // namespace test
