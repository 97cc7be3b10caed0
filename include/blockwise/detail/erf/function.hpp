#pragma once

#include <type_traits>

namespace blockwise::detail {

enum class InverseErf { erfinv, erfcinv, normal_quantile };

inline const char* name_of(InverseErf function) {
  return function == InverseErf::erfinv    ? "erfinv"
         : function == InverseErf::erfcinv ? "erfcinv"
                                           : "normal_quantile";
}

/// Calls `use` with the function as a compile-time constant.
template <class Use> void with_constant(InverseErf function, const Use& use) {
  switch (function) {
  case InverseErf::erfinv:
    return use(std::integral_constant<InverseErf, InverseErf::erfinv>());
  case InverseErf::erfcinv:
    return use(std::integral_constant<InverseErf, InverseErf::erfcinv>());
  case InverseErf::normal_quantile:
    return use(std::integral_constant<InverseErf, InverseErf::normal_quantile>());
  }
}

} // namespace blockwise::detail
