// Prints the largest error of each inverse error function by the size of its result, as CSV: over
// every float, and over a sample of doubles.
#include "erf/arguments.hpp"

#include <blockwise/detail/erf/scalar_inverse.hpp>

#include <iostream>
#include <map>

namespace {

using namespace blockwise::detail;

template <InverseErf Function, class T, class Wide> class Errors {
public:
  void add(T argument) {
    if (test::domain_of(Function).holds(argument)) {
      const T result = fused_call<ScalarInverseErf<Function>>(argument);
      double& largest = m_largest[int(std::sqrt(std::abs(result)) * bins_per_unit)];
      largest = std::max(largest, test::ulp_error<Wide>(Function, argument, result));
    }
  }

  void print(const char* type) const {
    for (const auto& [bin, largest] : m_largest) {
      std::cout << name_of(Function) << ',' << type << ','
                << std::pow((bin + 0.5) / bins_per_unit, 2) << ',' << largest << '\n';
    }
  }

private:
  static constexpr int bins_per_unit = 32; ///< of the result's square root
  std::map<int, double> m_largest;
};

template <InverseErf Function> void print_errors() {
  Errors<Function, float, double> floats;
  for (uint64_t bits = 0; bits >> 32 == 0; ++bits) {
    floats.add(bit_cast<float>(uint32_t(bits)));
  }
  floats.print("float");

  Errors<Function, double, long double> doubles;
  for (const double argument : test::spread_arguments<double>(Function, 30'000'000)) {
    doubles.add(argument);
  }
  doubles.print("double");
}

} // namespace

int main() {
  std::cout << "function,type,result,ulp\n";
  for (const InverseErf function : test::all_functions) {
    with_constant(function, [](auto constant) { print_errors<decltype(constant)::value>(); });
  }
}
