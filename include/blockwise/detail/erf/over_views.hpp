// The compiled entry behind the View forms of inverse_erf.hpp.
#pragma once

#include <blockwise/detail/erf/scalar_inverse.hpp>
#include <blockwise/detail/view_checks.hpp>

namespace blockwise::detail {

template <class Exec, class T>
void inverse_erf_of_array(const Exec& exec, InverseErf function, const ArrayRef<const T>& arguments,
                          const ArrayRef<T>& results);

template <class Exec, class Arguments, class Results>
void inverse_erf_of_view(const Exec& exec, InverseErf function, const Arguments& arguments,
                         const Results& results) {
  using T = typename Results::non_const_value_type;
  static_assert(int(Arguments::rank) == int(Results::rank), "The Views must have the same rank.");
  inverse_erf_of_array(exec, function, array_ref<Exec, const T>(arguments),
                       array_ref<Exec, T>(results));
}

} // namespace blockwise::detail
