// Files are worked through in slabs along their slowest axis, on the fastest host back end.
#pragma once

#include "cli/output.hpp"

#include <blockwise/detail/backend/bits.hpp>
#include <blockwise/detail/backend/spaces.hpp>
#include <blockwise/detail/io/npy.hpp>

#include <algorithm>

namespace blockwise::cli {

#if defined(BLOCKWISE_ENABLE_OPENMP)
using Exec = Kokkos::OpenMP;
#else
using Exec = Kokkos::Serial;
#endif

/// Kokkos for the length of a subcommand, without its advice on thread binding.
class QuietKokkos {
public:
  QuietKokkos() {
    std::string arguments[] = {"blockwise", "--kokkos-disable-warnings"};
    char* pointers[] = {arguments[0].data(), arguments[1].data(), nullptr};
    int count = 2;
    Kokkos::initialize(count, pointers);
  }
  ~QuietKokkos() { Kokkos::finalize(); }
  QuietKokkos(const QuietKokkos&) = delete;
  QuietKokkos& operator=(const QuietKokkos&) = delete;
};

template <class T, int Rank> class Slabs {
public:
  using Data = std::conditional_t<Rank == 1, T*, std::conditional_t<Rank == 2, T**, T***>>;
  using View = Kokkos::View<Data, Kokkos::LayoutStride, Kokkos::HostSpace, Kokkos::MemoryUnmanaged>;

  struct Slab {
    View values;
    std::vector<std::int64_t> origin;
    std::int64_t first; ///< the place of its first value in the file
    std::int64_t count;
  };

  /// Slabs are a multiple of `grain` layers thick, so that they cut no block.
  Slabs(const detail::ArrayLayout& layout, std::int64_t grain) : m_layout(layout) {
    for (int i = 0; i < Rank; ++i) {
      m_axis = extent(axis_from_fastest(i)) > 1 ? axis_from_fastest(i) : m_axis;
    }
    m_layer = layout.size() / std::max<std::int64_t>(extent(m_axis), 1);
    constexpr std::int64_t wanted_cells = (64 << 20) / sizeof(T);
    const std::int64_t grains =
        std::max<std::int64_t>(wanted_cells / std::max<std::int64_t>(m_layer, 1) / grain, 1);
    m_thickness = m_layer == 0 ? extent(m_axis) : std::min(grains * grain, extent(m_axis));
    m_buffer = decltype(m_buffer)(
        Kokkos::view_alloc(Kokkos::WithoutInitializing, std::string("blockwise::command::slab")),
        m_thickness * m_layer);
  }

  [[nodiscard]] bool single() const { return m_thickness == extent(m_axis); }
  [[nodiscard]] Slab first() const { return at(0); }

  /// All slabs share one buffer. An empty field has one empty slab.
  template <class Visit> void for_each(const char* label, Visit visit) const {
    Progress progress(label);
    std::int64_t layer = 0;
    do {
      visit(at(layer));
      layer += m_thickness;
      progress.show(layer < extent(m_axis) ? double(layer) / double(extent(m_axis)) : 1);
    } while (layer < extent(m_axis));
  }

private:
  [[nodiscard]] std::int64_t extent(int axis) const { return m_layout.extents[axis]; }
  [[nodiscard]] int axis_from_fastest(int i) const {
    return m_layout.fortran_order ? i : Rank - 1 - i;
  }

  [[nodiscard]] Slab at(std::int64_t layer) const {
    const std::int64_t thickness = std::min(m_thickness, extent(m_axis) - layer);
    Kokkos::LayoutStride shape;
    std::size_t stride = 1;
    for (int i = 0; i < Rank; ++i) {
      const int axis = axis_from_fastest(i);
      shape.dimension[axis] = axis == m_axis ? thickness : extent(axis);
      shape.stride[axis] = stride;
      stride *= shape.dimension[axis];
    }
    std::vector<std::int64_t> origin(Rank);
    origin[m_axis] = layer;
    return {View(m_buffer.data(), shape), origin, layer * m_layer, thickness * m_layer};
  }

  detail::ArrayLayout m_layout;
  int m_axis = 0;
  std::int64_t m_layer;
  std::int64_t m_thickness;
  Kokkos::View<T*, Kokkos::HostSpace> m_buffer;
};

/// Starts Kokkos, and calls `work(slabs)` with the Slabs of the layout's type and rank.
template <class Work>
void with_slabs(const detail::ArrayLayout& layout, std::int64_t grain, Work work) {
  const QuietKokkos kokkos;
  const auto with_type = [&](auto value) {
    using T = decltype(value);
    switch (layout.extents.size()) {
    case 1:
      return work(Slabs<T, 1>(layout, grain));
    case 2:
      return work(Slabs<T, 2>(layout, grain));
    default:
      return work(Slabs<T, 3>(layout, grain));
    }
  };
  layout.value_bytes == 4 ? with_type(float()) : with_type(double());
}

/// A .npy file that is written slab by slab.
class NpyOutput {
public:
  NpyOutput(const std::string& path, const detail::ArrayLayout& layout)
      : m_file(path), m_header(detail::npy_header(layout)) {
    m_file.write(0, m_header.size(), m_header.data());
  }

  template <class Slab> void write(const Slab& slab) const {
    constexpr std::size_t width = sizeof(*slab.values.data());
    m_file.write(m_header.size() + slab.first * width, slab.count * width, slab.values.data());
  }

  void commit() { m_file.commit(); }

private:
  Output m_file;
  std::string m_header;
};

} // namespace blockwise::cli
