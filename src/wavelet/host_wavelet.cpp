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
template <Direction Way, class T> class TileTransform {
public:
  TileTransform(T* data, const Pass& pass, const Tiling& tiling)
      : m_data(data), m_pass(pass), m_tiling(tiling), m_pitch(tiling.edge[0]),
        m_plane(m_pitch * max(tiling.edge[1], lanes_of<Narrow>)),
        m_batch(pass.edge[0] == 8    ? 8
                : pass.edge[0] == 16 ? 2
                                     : 1) {
    m_plane += m_plane >= 256 ? padding : 0;
    // Spare lanes compute on whatever is here, and denormals or NaN could slow them.
    std::fill_n(m_buffer, m_plane * tiling.edge[2] + slack, T(0));
  }

  void run(uint32_t first, uint32_t last) {
    TilePlace next = place_of(m_pass, m_tiling, first);
    for (uint32_t tile = first; tile < last; ++tile) {
      m_place = next;
      next = place_of(m_pass, m_tiling, min(tile + 1, last - 1));
      // Whole vectors go straight between the field and the registers; anything else is copied.
      m_direct = m_pass.stride[0] == 1 && m_place.extent[0] % lanes_of<Narrow> == 0;
      const auto& [nx, ny, nz] = m_place.extent;
      if (HWY_NATIVE_FMA != 0 && m_direct && m_pass.is_cube(32) && nx + ny + nz == 3 * 32) {
        look_ahead(next, 4);
        transform_cube();
      } else {
        look_ahead(next, m_pass.edge[2] > 1 ? 3 : 2);
        m_pass.turned ? transform_turned() : transform();
      }
    }
  }

private:
  using Wide = hn::CappedTag<T, 16>;
  using Narrow = hn::CappedTag<T, 8>;
  static constexpr int padding = 16; ///< keeps large planes out of one another's cache sets
  static constexpr int slack = 32 * lanes_of<Wide>;

  void look_ahead(const TilePlace& next, float sweeps) {
    if (m_pass.stride[0] < 1 || m_pass.stride[0] > widest_spacing) {
      return;
    }
    const int spacing = int(m_pass.stride[0]);
    // The planes of a turned tile lie between one another's cells.
    m_ahead = {m_data + next.offset,
               m_pass.stride[1],
               m_pass.stride[2],
               next.extent[0] * spacing,
               next.extent[1],
               m_pass.turned ? 1 : next.extent[2],
               m_pass.turned ? sweeps : sweeps / float(spacing)};
  }

  [[nodiscard]] Rows<T> field_from(int z) const {
    return {m_data + m_place.offset + z * m_pass.stride[2], m_pass.stride[1], m_pass.stride[2]};
  }

  void transform() {
    const auto& [nx, ny, nz] = m_place.extent;
    const bool planar = m_pass.edge[2] == 1;
    for (int z = 0; z < nz; z += m_batch) {
      const int planes = min(m_batch, nz - z);
      const Rows<T> buffer{m_buffer + z * m_plane, m_pitch, m_plane};
      move<true>(field_from(z), buffer, nx, ny, planes, m_pass.edge[1]);
      along_x(buffer, planes);
      if (planar) {
        move<false>(field_from(z), buffer, nx, ny, planes, 1);
      }
    }
    if (!planar) {
      along_z();
    }
  }

  /// A whole 32-cube. The lines along z take the planes as those along x leave them, in transposed
  /// squares. These turn back on their way to the field, where the shuffles hide behind the stores.
  void transform_cube() {
    constexpr int lanes = lanes_of<Wide>;
    constexpr int plane = 32 * 32 + padding;
    constexpr LineLength length{32, 32};
    for (int z = 0; z < 32; ++z) {
      const FixedRows<T, 32> rows{m_buffer + z * plane, {}, 0};
      lift_across<Way, WholeLines>(Wide(), field_from(z), rows, 32, 1, length, m_ahead);
      lift_along<Way, WholeLines, false>(Wide(), rows, 32, 1, length, m_ahead);
    }
    const FixedRows<T, plane> planes{m_buffer, {}, 0};
    lift_across<Way, WholeLines>(Wide(), planes, planes, 32 * 32, 1, length, m_ahead);
    for (int z = 0; z < 32; ++z) {
      for (int y = 0; y < 32; y += lanes) {
        for (int x = 0; x < 32; x += lanes) {
          turn_square(m_buffer + z * plane + y * 32 + x,
                      field_from(z).data + y * m_pass.stride[1] + x);
        }
      }
    }
  }

  void turn_square(const T* source, T* target) {
    constexpr int lanes = lanes_of<Wide>;
    const int64_t step = host::opaque(m_pass.stride[1]);
    hn::Vec<Wide> square[lanes];
    for (int i = 0; i < lanes; ++i) {
      square[i] = hn::LoadU(Wide(), source + i * 32);
    }
    unshuffle<lanes, lanes>(Wide(), square);
    for (int i = 0; i < lanes; ++i) {
      hn::StoreU(square[i], Wide(), target + i * step);
    }
    m_ahead.advance(int(sizeof(square)));
  }

  /// The field's axes keep their order, which decides the rounding.
  void transform_turned() {
    const auto& [nx, ny, nz] = m_place.extent;
    const Rows<T> buffer{m_buffer, m_pitch, m_plane};
    const Rows<T> planes{m_buffer, m_plane, m_pitch};
    move<true>(field_from(0), buffer, nx, ny, nz, 1);
    along_x(buffer, nz);
    across(planes, planes, nx, nz, ny, m_pass.edge[2]);
    move<false>(field_from(0), buffer, nx, ny, nz, m_pass.edge[1]);
  }

  void across(Rows<T> source, Rows<T> target, int width, int count, int layers, int edge) {
    for (int first = 0; edge > 1 && first < count; first += edge) {
      const int n = min(edge, count - first);
      if (width % 16 == 0 || (!m_direct && m_pitch >= 16)) {
        transform_across<Way>(Wide(), source, target, width, layers, {n, n}, m_ahead);
      } else {
        transform_across<Way>(Narrow(), source, target, width, layers, {n, n}, m_ahead);
      }
      source.data += n * source.step;
      target.data += n * target.step;
    }
  }

  /// Moves layers of `count` rows between the field and the buffer, and transforms across the rows.
  template <bool IntoBuffer>
  void move(Rows<T> field, Rows<T> buffer, int width, int count, int layers, int edge) {
    const bool copies = !m_direct || edge == 1;
    if (copies && IntoBuffer) {
      copy_rows(field, m_pass.stride[0], buffer, 1, width, count, layers);
    }
    across(IntoBuffer && !copies ? field : buffer, IntoBuffer || copies ? buffer : field, width,
           count, layers, edge);
    if (copies && !IntoBuffer) {
      copy_rows(buffer, 1, field, m_pass.stride[0], width, count, layers);
    }
  }

  static void copy_rows(Rows<T> source, int64_t source_step, Rows<T> target, int64_t target_step,
                        int width, int count, int layers) {
    for (int layer = 0; layer < layers; ++layer) {
      for (int row = 0; row < count; ++row) {
        copy_row(Wide(), source.data + layer * source.layer_step + row * source.step, source_step,
                 target.data + layer * target.layer_step + row * target.step, target_step, width);
      }
    }
  }

  void along_x(Rows<T> rows, int planes) {
    const int edge = m_pass.edge[0];
    const auto& [nx, ny, nz] = m_place.extent;
    if (edge == 8 && nx % 8 == 0) { // this may run on into planes that are yet to be filled
      return transform_packed_eights<Way>(Wide(), rows.data, (planes - 1) * m_plane + ny * m_pitch,
                                          m_ahead);
    }
    for (int x = 0; edge > 1 && x < nx; x += edge, rows.data += edge) {
      const int n = min(edge, nx - x);
      if (edge >= 16 && m_tiling.edge[1] >= 16) {
        transform_along<Way>(Wide(), rows, ny, planes, {n, n}, m_ahead);
      } else {
        transform_along<Way>(Narrow(), rows, ny, planes, {n, n}, m_ahead);
      }
    }
  }

  void along_z() {
    const auto& [nx, ny, nz] = m_place.extent;
    // Short rows that follow one another are taken in pairs.
    const int joined =
        m_direct && nx == 8 && m_pitch == 8 && m_pass.stride[1] == 8 && ny % 2 == 0 ? 2 : 1;
    const Rows<T> buffer{m_buffer, m_plane, joined * m_pitch};
    if (m_pass.edge[2] < 32) {
      return move<false>({m_data + m_place.offset, m_pass.stride[2], joined * m_pass.stride[1]},
                         buffer, joined * nx, nz, ny / joined, m_pass.edge[2]);
    }
    // Longer lines would fight over the field's cache sets, so they are copied out in order.
    across(buffer, buffer, joined * nx, nz, ny / joined, m_pass.edge[2]);
    copy_rows({m_buffer, m_pitch, m_plane}, 1, field_from(0), m_pass.stride[0], nx, ny, nz);
  }

  HWY_ALIGN T m_buffer[host::wavelet_tile_cells + longest_line * padding + slack];
  T* m_data;
  const Pass& m_pass;
  const Tiling& m_tiling;
  int m_pitch;
  int m_plane;
  int m_batch; ///< the layers that one call transforms
  TilePlace m_place{};
  host::Lookahead m_ahead;
  bool m_direct = false;
};

template <class T>
void transform_tiles(Direction way, T* data, const Pass& pass, const Tiling& tiling, uint32_t first,
                     uint32_t last) {
  if (way == Direction::forward) {
    TileTransform<Direction::forward, T>(data, pass, tiling).run(first, last);
  } else {
    TileTransform<Direction::inverse, T>(data, pass, tiling).run(first, last);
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

template void host::transform_tiles(Direction, float*, const Pass&, const Tiling&, uint32_t,
                                    uint32_t);
template void host::transform_tiles(Direction, double*, const Pass&, const Tiling&, uint32_t,
                                    uint32_t);

} // namespace blockwise::detail
#endif
