// The compiled entries behind random.hpp.
#pragma once

#include <blockwise/detail/array_ref.hpp>
#include <blockwise/sampling.hpp>

#include <optional>

namespace blockwise::detail {

/// Without a box, the array is the whole.
template <class Exec, class T> struct RandomFill {
  static void uniform(const Exec& exec, const ArrayRef<T>& array, const Seed& seed,
                      const std::optional<GlobalBox>& box);
  static void normal(const Exec& exec, const ArrayRef<T>& array, const Seed& seed,
                     const Normal& normal, const std::optional<GlobalBox>& box);
};

} // namespace blockwise::detail
