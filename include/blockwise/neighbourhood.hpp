#pragma once

#include <blockwise/detail/sparse/surroundings.hpp>

namespace blockwise {

/// An active cell of a `SparseGrid` and all around it, in a stencil. Name it through the grid:
/// `Grid::Neighbourhood`.
///
/// A step is a `Coord`, or a number for each axis; with none, the cell itself is meant. Any step is
/// allowed. The fast ones are those that the compiler knows, of up to 2 along each axis.
template <class Blocks> class SparseNeighbourhood {
  using Step = typename Blocks::Index;
  using Triple = detail::sparse::Triple;
  using Padded = detail::sparse::Padded<Blocks>;
  template <int P> using Type = typename Blocks::template Type<P>;

public:
  /// The background, if that cell is absent.
  template <int P = 0, class... Steps>
  [[nodiscard]] BLOCKWISE_INLINE Type<P> get(Steps... step) const {
    return value_at<P>(triple_of(step...));
  }
  template <int P = 0> [[nodiscard]] BLOCKWISE_INLINE Type<P> get(const Step& step) const {
    return value_at<P>(Triple::of(step));
  }

  template <class... Steps> [[nodiscard]] BLOCKWISE_INLINE bool contains(Steps... step) const {
    return is_active_at(triple_of(step...));
  }
  [[nodiscard]] BLOCKWISE_INLINE bool contains(const Step& step) const {
    return is_active_at(Triple::of(step));
  }

  [[nodiscard]] BLOCKWISE_INLINE Step index() const {
    return m_place.blocks.index_of(m_place.cell_at({}));
  }

  BLOCKWISE_INLINE SparseNeighbourhood(const detail::sparse::Place<Blocks>& place,
                                       const detail::sparse::Reads& reads,
                                       const typename Blocks::Values& padded = {},
                                       const std::uint8_t* padded_active = nullptr,
                                       bool pads_only_star = false)
      : m_place(place), m_reads(reads), m_padded(padded), m_padded_active(padded_active),
        m_pads_only_star(pads_only_star) {}

private:
  template <class... Steps> BLOCKWISE_INLINE static Triple triple_of(Steps... step) {
    static_assert(sizeof...(Steps) == 0 || sizeof...(Steps) == Blocks::Indexing::dim,
                  "A step has a number for each axis of the grid.");
    return {int(step)...};
  }

  [[nodiscard]] BLOCKWISE_INLINE bool has_copy_at(Triple step) const {
    m_reads.bits |= std::uint32_t(!step.is_in_star()) << m_reads.beyond_star;
    return m_padded_active != nullptr &&
           (m_pads_only_star ? step.is_in_star() : step.is_within(Padded::halo));
  }
  [[nodiscard]] BLOCKWISE_INLINE std::int64_t copy_at(Triple step) const {
    return std::int64_t(Padded::place_of(m_place.within)) + Padded::distance(step);
  }

  template <int P> [[nodiscard]] BLOCKWISE_INLINE Type<P> value_at(Triple step) const {
    m_reads.note(P, m_place.blocks.values.template of<P>());
    if (has_copy_at(step)) {
      return detail::sparse::value_from<Type<P>>(m_padded.at[P], copy_at(step));
    }
    return m_place.blocks.values.template of<P>()[m_place.cell_at(step)];
  }

  [[nodiscard]] BLOCKWISE_INLINE bool is_active_at(Triple step) const {
    return has_copy_at(step)
               ? m_padded_active[copy_at(step)] != 0
               : detail::sparse::is_active(m_place.blocks.masks, m_place.cell_at(step));
  }

  detail::sparse::Place<Blocks> m_place;
  detail::sparse::Reads m_reads;
  typename Blocks::Values m_padded;
  const std::uint8_t* m_padded_active;
  bool m_pads_only_star;
};

namespace detail::sparse {

template <class Stencil>
concept has_one_signature = requires { &Stencil::operator(); };

template <class Stencil, class Blocks, class... Results>
BLOCKWISE_INLINE void call_stencil(const Stencil& stencil, SparseNeighbourhood<Blocks> around,
                                   Results&... results) {
  static_assert(std::is_void_v<decltype(stencil(around, results...))>,
                "A stencil assigns its results, and returns nothing.");
  if constexpr (has_one_signature<Stencil>) {
    static_assert(!std::is_invocable_v<const Stencil&, decltype(around)&, Results...>,
                  "A stencil must take its results by reference.");
  }
  stencil(around, results...);
}

} // namespace detail::sparse
} // namespace blockwise
