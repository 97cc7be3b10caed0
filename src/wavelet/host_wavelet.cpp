#include "wavelet/host_wavelet.hpp"

#include "backend/float_mode.hpp"
#include "backend/simd_targets.hpp"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "wavelet/host_wavelet.cpp"
#include <hwy/foreach_target.h>

#include "wavelet/simd_lines-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace blockwise::detail::HWY_NAMESPACE {

/// Transforms one tile at a time through a buffer that stays in cache.
template <Direction Way, class Tag, class T = hn::TFromD<Tag>> class TileTransform {
public:
  TileTransform(T* data, const Pass& pass, const Tiling& tiling)
      : m_data(data), m_pass(pass), m_tiling(tiling), m_pitch(tiling.edge[0]),
        m_plane(m_pitch * max(tiling.edge[1], lanes) + lanes) {
    // Spare lanes compute on whatever is here, and denormals or NaN could slow them.
    std::fill_n(m_buffer, m_plane * tiling.edge[2], T(0));
  }

  void run(uint32_t first, uint32_t last) {
    TilePlace next = place_of(m_pass, m_tiling, first);
    for (uint32_t tile = first; tile < last; ++tile) {
      m_place = next;
      next = place_of(m_pass, m_tiling, min(tile + 1, last - 1));
      // Whole vectors go straight between the field and the registers; anything else is copied.
      m_direct = m_pass.stride[0] == 1 && m_place.extent[0] % lanes == 0;
      for (int z = 0; z < m_place.extent[2]; ++z) {
        prefetch_plane(next, z);
        in_plane(z);
      }
      along_z();
    }
  }

private:
  static constexpr int lanes = lanes_of<Tag>;

  [[nodiscard]] T* field_row(int y, int z) const {
    return m_data + m_place.offset + y * m_pass.stride[1] + z * m_pass.stride[2];
  }
  T* buffer_row(int y, int z) { return m_buffer + y * m_pitch + z * m_plane; }

  void prefetch_plane(const TilePlace& place, int z) const {
    if (m_pass.stride[0] != 1 || z >= place.extent[2]) {
      return;
    }
    const T* row = m_data + place.offset + z * m_pass.stride[2];
    for (int y = 0; y < place.extent[1]; ++y, row += m_pass.stride[1]) {
      for (int x = 0; x < place.extent[0]; x += 64 / int(sizeof(T))) {
        __builtin_prefetch(row + x, 1, 2);
      }
    }
  }

  /// Moves `count` rows between the field and the buffer, transforming across them on the way.
  template <bool IntoBuffer> void move(Rows<T> field, Rows<T> buffer, int count, int edge) {
    const int width = m_place.extent[0];
    const bool copies = !m_direct || edge == 1;
    if (copies && IntoBuffer) {
      copy_rows(field, m_pass.stride[0], buffer, 1, count);
    }
    const Rows<T> source = IntoBuffer && !copies ? field : buffer;
    const Rows<T> target = IntoBuffer || copies ? buffer : field;
    for (int first = 0; edge > 1 && first < count; first += edge) {
      const int n = min(edge, count - first);
      transform_across<Way>(Tag(), Rows<const T>{source.data + first * source.step, source.step},
                            Rows<T>{target.data + first * target.step, target.step}, width, {n, n});
    }
    if (copies && !IntoBuffer) {
      copy_rows(buffer, 1, field, m_pass.stride[0], count);
    }
  }

  void copy_rows(Rows<T> source, int64_t source_step, Rows<T> target, int64_t target_step,
                 int count) const {
    const int width = m_place.extent[0];
    const int vectors_end = m_pass.stride[0] == 1 ? width - width % lanes : 0;
    for (int row = 0; row < count; ++row) {
      const T* from = source.data + row * source.step;
      T* to = target.data + row * target.step;
      for (int x = 0; x < vectors_end; x += lanes) {
        hn::StoreU(hn::LoadU(Tag(), from + x), Tag(), to + x);
      }
      for (int x = vectors_end; x < width; ++x) {
        to[x * target_step] = from[x * source_step];
      }
    }
  }

  void along_x(int z) {
    const int edge = m_pass.edge[0];
    for (int x = 0; edge > 1 && x < m_place.extent[0]; x += edge) {
      const int n = min(edge, m_place.extent[0] - x);
      transform_along<Way>(Tag(), Rows<T>{buffer_row(0, z) + x, m_pitch}, m_place.extent[1], {n, n});
    }
  }

  void in_plane(int z) {
    const Rows<T> field{field_row(0, z), m_pass.stride[1]};
    const Rows<T> buffer{buffer_row(0, z), m_pitch};
    const int rows = m_place.extent[1];
    move<true>(field, buffer, rows, m_pass.edge[1]);
    along_x(z);
    if (m_pass.edge[2] == 1) {
      move<false>(field, buffer, rows, 1);
    }
  }

  void along_z() {
    for (int y = 0; m_pass.edge[2] > 1 && y < m_place.extent[1]; ++y) {
      move<false>({field_row(y, 0), m_pass.stride[2]},
                                      {buffer_row(y, 0), m_plane}, m_place.extent[2],
                                      m_pass.edge[2]);
    }
  }

  // Planes are padded to whole vectors of rows, and by a vector so as not to share cache sets.
  HWY_ALIGN T m_buffer[host::wavelet_tile_cells + longest_line * lanes];
  T* m_data;
  const Pass& m_pass;
  const Tiling& m_tiling;
  int m_pitch;
  int m_plane;
  TilePlace m_place{};
  bool m_direct = false;
};

template <Direction Way, class T>
void transform_tiles_one_way(T* data, const Pass& pass, const Tiling& tiling, uint32_t first,
                             uint32_t last) {
  if (pass.edge[0] == 8 || tiling.edge[0] == 8 || tiling.edge[1] < 16) {
    TileTransform<Way, hn::CappedTag<T, 8>>(data, pass, tiling).run(first, last);
  } else {
    TileTransform<Way, hn::CappedTag<T, 16>>(data, pass, tiling).run(first, last);
  }
}

template <class T>
void transform_tiles(Direction way, T* data, const Pass& pass, const Tiling& tiling, uint32_t first,
                     uint32_t last) {
  if (way == Direction::forward) {
    transform_tiles_one_way<Direction::forward>(data, pass, tiling, first, last);
  } else {
    transform_tiles_one_way<Direction::inverse>(data, pass, tiling, first, last);
  }
}

// Highway exports plain functions only.
void transform_floats(Direction way, float* data, const Pass& pass, const Tiling& tiling,
                      uint32_t first, uint32_t last) {
  transform_tiles(way, data, pass, tiling, first, last);
}

void transform_doubles(Direction way, double* data, const Pass& pass, const Tiling& tiling,
                       uint32_t first, uint32_t last) {
  transform_tiles(way, data, pass, tiling, first, last);
}

} // namespace blockwise::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace blockwise::detail {

HWY_EXPORT(transform_floats);
HWY_EXPORT(transform_doubles);

Tiling host::wavelet_tiling(const Pass& pass) {
  constexpr int level_one_cells = 4096;
  return choose_tiling(pass, 32, level_one_cells);
}

template <class T>
void host::transform_tiles(Direction way, T* data, const Pass& pass, const Tiling& tiling,
                           uint32_t first, uint32_t last) {
  const DefaultFloatMode mode;
  if constexpr (std::is_same_v<T, float>) {
    HWY_DYNAMIC_DISPATCH(transform_floats)(way, data, pass, tiling, first, last);
  } else {
    HWY_DYNAMIC_DISPATCH(transform_doubles)(way, data, pass, tiling, first, last);
  }
}

template void host::transform_tiles(Direction, float*, const Pass&, const Tiling&, uint32_t, uint32_t);
template void host::transform_tiles(Direction, double*, const Pass&, const Tiling&, uint32_t, uint32_t);

} // namespace blockwise::detail
#endif
