/// Uniform and normal samples from Philox4x32-10, as float or double. A sample depends only on its
/// seed, stream and number, so it has the same bits on every back end, thread count and layout.
#pragma once

#include <blockwise/detail/random/fill.hpp>
#include <blockwise/detail/random/scalar_samples.hpp>
#include <blockwise/detail/view_checks.hpp>
#include <blockwise/error.hpp>
#include <blockwise/sampling.hpp>

#include <optional>

namespace blockwise {

/// Fills a View of any rank with samples in (0, 1), from the seed's offset on, with the last index
/// running fastest. Given a box, the View gets its part of what the global array would get. No fill
/// allocates or fences.
template <class Exec, class View>
void fill_uniform(const Exec& exec, const View& view, const Seed& seed,
                  const std::optional<GlobalBox>& box = std::nullopt) {
  using T = typename View::non_const_value_type;
  detail::RandomFill<Exec, T>::uniform(exec, detail::array_ref<Exec, T>(view), seed, box);
}

/// The same with normal samples. Throws if the deviation is negative or NaN, or if a sample could
/// be infinite.
template <class Exec, class View>
void fill_normal(const Exec& exec, const View& view, const Seed& seed, const Normal& normal = {},
                 const std::optional<GlobalBox>& box = std::nullopt) {
  using T = typename View::non_const_value_type;
  detail::RandomFill<Exec, T>::normal(exec, detail::array_ref<Exec, T>(view), seed, normal, box);
}

/// Draws the samples that a fill from the same seed gives, one by one, in a kernel or on the host.
/// Every draw takes one sample's place in the stream.
template <class T> class Generator {
  static_assert(std::is_same_v<T, float> || std::is_same_v<T, double>,
                "A generator draws float or double.");

public:
  KOKKOS_FORCEINLINE_FUNCTION explicit Generator(const Seed& seed) : m_next(seed) {
    if (const int used = int(seed.offset() % Block::count); used != 0) {
      refill();
      for (int i = 0; i < used; ++i) {
        take();
      }
    }
  }

  /// 32 random bits for float, 64 for double.
  KOKKOS_FORCEINLINE_FUNCTION detail::UnsignedOf<T> bits() {
    if (m_next.offset() % Block::count == 0) {
      refill();
    }
    m_next = m_next.advanced(1);
    return take();
  }

  KOKKOS_FORCEINLINE_FUNCTION T uniform() {
    return detail::scalar::sample(detail::UniformLaw<T>(), bits());
  }

  /// What makes `fill_normal` throw aborts the kernel here.
  KOKKOS_FORCEINLINE_FUNCTION T normal(const Normal& normal = {}) {
    if (!detail::is_valid<T>(normal)) {
      Kokkos::abort("blockwise::Generator::normal: the deviation is negative or NaN, or a sample "
                    "could be infinite");
    }
    return detail::fused_call<detail::ScalarSample>(detail::law_of<T>(normal), bits());
  }

  /// Where the next draw comes from. A generator or a fill that starts there carries on.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Seed position() const { return m_next; }

private:
  using Block = detail::SampleBits<T>;

  KOKKOS_FORCEINLINE_FUNCTION void refill() {
    m_block = detail::block_of<T>(detail::RoundKeys(m_next.value()), m_next.stream(),
                                  m_next.offset() / Block::count);
  }

  /// Moves the rest up, since an array with a varying index could not stay in registers.
  KOKKOS_FORCEINLINE_FUNCTION detail::UnsignedOf<T> take() {
    const auto first = m_block.at[0];
    for (int i = 0; i + 1 < Block::count; ++i) {
      m_block.at[i] = m_block.at[i + 1];
    }
    return first;
  }

  Seed m_next;
  Block m_block{};
};

} // namespace blockwise
