#pragma once

#include <blockwise/detail/sort/network_tables.hpp>
#include <blockwise/detail/sort/order.hpp>

namespace blockwise::detail::sorting {

namespace of_scalars {
#include <blockwise/detail/sort/network.inc>
} // namespace of_scalars

template <int Value> using Constant = std::integral_constant<int, Value>;

/// Calls `use` with the first power of two from `Least` that reaches `needed`, or with `Most`.
template <int Least, int Most, class Use>
BLOCKWISE_INLINE void with_power_of_two(int needed, const Use& use) {
  if constexpr (Least >= Most) {
    use(Constant<Most>());
  } else if (needed <= Least) {
    use(Constant<Least>());
  } else {
    with_power_of_two<2 * Least, Most>(needed, use);
  }
}

} // namespace blockwise::detail::sorting
