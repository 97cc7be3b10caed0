#include "peers/sampling.hpp"

#include "erf/ulp_error.hpp"

#include <algorithm>
#include <random>

#if defined(HAVE_BOOST_MATH)
#include <boost/math/special_functions/erf.hpp>
#endif

namespace bench {
namespace {

#if defined(HAVE_BOOST_MATH)
template <class T, class Policy> void boost_inverse_erf(const ErfArrays<T>& arrays, Policy policy) {
  std::transform(arrays.arguments, arrays.arguments + arrays.size, arrays.results, [&](T x) {
    using boost::math::erf_inv, boost::math::erfc_inv;
    return arrays.function == InverseErf::erfinv    ? erf_inv(x, policy)
           : arrays.function == InverseErf::erfcinv ? erfc_inv(x, policy)
                                                    : -std::sqrt(T(2)) * erfc_inv(2 * x, policy);
  });
}
#endif

template <class Distribution, class T> std::function<void()> draw(T* samples, std::int64_t size) {
  using Engine = std::conditional_t<sizeof(T) == 4, std::mt19937, std::mt19937_64>;
  return [=, engine = Engine(1), distribution = Distribution()]() mutable {
    std::generate_n(samples, size, [&] { return distribution(engine); });
  };
}

} // namespace

template <class T> double largest_error(const ErfArrays<T>& arrays) {
  double largest = 0;
  for (std::int64_t i = 0; i < arrays.size; ++i) {
    largest = std::max(largest, test::ulp_error<long double>(arrays.function, arrays.arguments[i],
                                                             arrays.results[i]));
  }
  return largest;
}

template <class T>
std::vector<Contender> HostPeers<T>::boost([[maybe_unused]] const ErfArrays<T>& arrays) {
#if defined(HAVE_BOOST_MATH)
  using namespace boost::math::policies;
  using Unpromoted = policy<promote_float<false>, promote_double<false>>;
  return {{"Boost.Math", [=] { boost_inverse_erf(arrays, policy<>()); }},
          {"Boost.Math unpromoted", [=] { boost_inverse_erf(arrays, Unpromoted()); }}};
#else
  return {{"Boost.Math", {}}};
#endif
}

template <class T> Contender HostPeers<T>::standard_normal(T* samples, std::int64_t size) {
  return {"std::normal_distribution", draw<std::normal_distribution<T>>(samples, size)};
}

template <class T> Contender HostPeers<T>::standard_uniform(T* samples, std::int64_t size) {
  return {"std::uniform_real_distribution", draw<std::uniform_real_distribution<T>>(samples, size)};
}

template double largest_error(const ErfArrays<float>&);
template double largest_error(const ErfArrays<double>&);
template struct HostPeers<float>;
template struct HostPeers<double>;

} // namespace bench
