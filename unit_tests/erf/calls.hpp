// The public inverse error functions, chosen at run time.
#pragma once

#include "erf/ulp_error.hpp"

#include <blockwise/inverse_erf.hpp>

namespace test {

template <class T> KOKKOS_FORCEINLINE_FUNCTION T invert(InverseErf function, T argument) {
  return function == InverseErf::erfinv    ? blockwise::erfinv(argument)
         : function == InverseErf::erfcinv ? blockwise::erfcinv(argument)
                                           : blockwise::normal_quantile(argument);
}

template <class Space, class Arguments, class Results>
void invert(const Space& exec, InverseErf function, const Arguments& arguments,
            const Results& results) {
  function == InverseErf::erfinv    ? blockwise::erfinv(exec, arguments, results)
  : function == InverseErf::erfcinv ? blockwise::erfcinv(exec, arguments, results)
                                    : blockwise::normal_quantile(exec, arguments, results);
}

} // namespace test
