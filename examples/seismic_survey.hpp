// Acoustic waves in a 2-D earth of dipping layers, with a line of receivers near the surface.
#pragma once

#include <Kokkos_Core.hpp>

#include <cmath>
#include <numbers>
#include <utility>

namespace example {

/// Indexed by depth and x.
using Section = Kokkos::View<float**, Kokkos::LayoutRight>;
/// Indexed by time step and x.
using Traces = Kokkos::View<float**, Kokkos::LayoutRight>;

inline constexpr int sponge_cells = 30;
inline constexpr int surface = sponge_cells + 2;
inline constexpr float cell_metres = 10;
inline constexpr float step_seconds = 0.001F;

/// Over all cells but a rim of two.
template <class Body>
void for_inner_cells(const char* label, const Section& like, const Body& body) {
  using Cells =
      Kokkos::MDRangePolicy<Kokkos::Rank<2, Kokkos::Iterate::Right, Kokkos::Iterate::Right>>;
  Kokkos::parallel_for(
      label, Cells({2, 2}, {like.extent_int(0) - 2, like.extent_int(1) - 2}, {2, 128}), body);
}

enum class Earth { layered, smooth, uniform };

/// Speeds in m/s. Only the layered model reflects.
inline Section earth_model(int depth, int width, Earth kind) {
  Section speed("speed", depth, width);
  const float thickness = float(depth - surface - sponge_cells) / 4.6F;
  for_inner_cells(
      "earth", speed, KOKKOS_LAMBDA(int z, int x) {
        const float across = float(x) / float(width);
        const float fold = 0.15F * sinf(9 * across) + 0.4F * (across - 0.5F);
        const float layer = float(z - surface) / thickness + fold;
        const float rise = kind == Earth::layered  ? floorf(layer)
                           : kind == Earth::smooth ? layer - 0.5F
                                                   : 0;
        speed(z, x) = 1800 + 200 * fmaxf(rise, 0);
      });
  return speed;
}

/// Fourth order in space and second in time.
class SeismicWave {
public:
  explicit SeismicWave(const Section& speed)
      : m_speed(speed), m_now("now", speed.extent(0), speed.extent(1)),
        m_before("before", speed.extent(0), speed.extent(1)) {}

  [[nodiscard]] const Section& pressure() const { return m_now; }

  /// `sources` are fed in at the surface.
  void advance(const Traces& sources, int step) {
    const Section speed = m_speed;
    const Section now = m_now;
    const Section next = m_before;
    const int depth = now.extent_int(0);
    const int width = now.extent_int(1);
    for_inner_cells(
        "step", now, KOKKOS_LAMBDA(int z, int x) {
          const auto ring = [&](int d) {
            return now(z - d, x) + now(z + d, x) + now(z, x - d) + now(z, x + d);
          };
          const auto into_sponge = [](int i, int n) {
            const int cells = sponge_cells - (i < n - i ? i : n - 1 - i);
            return float(cells > 0 ? cells * cells : 0) / (sponge_cells * sponge_cells);
          };
          const float damping = 1 - 0.06F * (into_sponge(z, depth) + into_sponge(x, width));
          const float courant = speed(z, x) * step_seconds / cell_metres;
          const float laplacian = -5 * now(z, x) + 4.F / 3 * ring(1) - 1.F / 12 * ring(2);
          next(z, x) =
              damping * (2 * now(z, x) - damping * next(z, x) + courant * courant * laplacian +
                         (z == surface ? sources(step, x) : 0));
        });
    std::swap(m_now, m_before);
  }

private:
  Section m_speed;
  Section m_now;
  Section m_before;
};

/// A Ricker pulse of 15 Hz at one place.
inline Traces shot_at(int x, int steps, int width) {
  Traces shot("shot", steps, width);
  Kokkos::parallel_for(
      "shot", steps, KOKKOS_LAMBDA(int step) {
        const float phase = std::numbers::pi_v<float> * (15 * step_seconds * float(step) - 1.2F);
        shot(step, x) = (1 - 2 * phase * phase) * expf(-phase * phase);
      });
  return shot;
}

/// What the receivers near a shot at `place` hear of it, less the direct wave.
inline Traces echoes_of(const Traces& shot, int place, const Section& earth,
                        const Section& uniform_earth) {
  const float spread = float(shot.extent(1)) / 8;
  Traces echoes("echoes", shot.extent(0), shot.extent(1));
  SeismicWave real(earth);
  SeismicWave direct(uniform_earth);
  for (int step = 0; step < shot.extent_int(0); ++step) {
    real.advance(shot, step);
    direct.advance(shot, step);
    const Section heard = real.pressure();
    const Section expected = direct.pressure();
    Kokkos::parallel_for(
        "record", shot.extent(1), KOKKOS_LAMBDA(int x) {
          const float offset = float(x - place) / spread;
          echoes(step, x) = (heard(surface, x) - expected(surface, x)) * expf(-offset * offset);
        });
  }
  return echoes;
}

} // namespace example
