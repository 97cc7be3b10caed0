// The compiled entry behind compare.hpp, and how Views get to it.
#pragma once

#include <blockwise/comparison.hpp>
#include <blockwise/detail/view_checks.hpp>

namespace blockwise::detail {

template <class Exec>
Comparison compare_arrays(const Exec& exec, const TypedArray<const void>& expected,
                          const TypedArray<const void>& actual, const Criterion& criterion,
                          Nans nans);

/// The View itself, or a copy of its span in the memory of `Exec`.
template <class Exec, class View> class Reachable {
public:
  Reachable([[maybe_unused]] const Exec& exec, const View& view)
      : m_array(typed_array<const void>(view)) {
    check_arguments<Exec, View>();
    if constexpr (!reaches<Exec, View>) {
      const std::size_t span = m_array.shape.span() * sizeof(typename View::value_type);
      const Kokkos::View<const char*, typename View::memory_space> source(
          static_cast<const char*>(m_array.data), span);
      m_copy = Copy(Kokkos::view_alloc(exec, Kokkos::WithoutInitializing,
                                       std::string("blockwise::compare::copy")),
                    span);
      if constexpr (runs_on_host<Exec>) {
        Kokkos::deep_copy(m_copy, source); // waits for whichever instance writes the View
      } else {
        Kokkos::deep_copy(exec, m_copy, source);
      }
      m_array.data = m_copy.data();
    }
  }

  [[nodiscard]] const TypedArray<const void>& array() const { return m_array; }

private:
  using Copy = Kokkos::View<char*, typename Exec::memory_space>;

  TypedArray<const void> m_array;
  Copy m_copy;
};

} // namespace blockwise::detail
