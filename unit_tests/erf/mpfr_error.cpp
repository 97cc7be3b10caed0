#include "erf/ulp_error.hpp"

#include <boost/multiprecision/mpfr.hpp>

namespace test {

double mpfr_ulp_error(InverseErf function, double argument, double result) {
  namespace mp = boost::multiprecision;
  return ulp_error<mp::number<mp::mpfr_float_backend<50>, mp::et_off>>(function, argument, result);
}

} // namespace test
