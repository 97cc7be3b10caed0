// A 3-D acoustic wave in dipping layers: eighth order in space and second in time.
#pragma once

#include <Kokkos_Core.hpp>

#include <cmath>
#include <numbers>
#include <utility>

namespace example {
// Or nvcc mixes up the lambdas of the files that include this, and calls a null pointer.
namespace {

template <class Exec> class AcousticWave {
public:
  /// Indexed by depth, y and x.
  using Field = Kokkos::View<float***, Kokkos::LayoutRight, Exec>;

  static constexpr int halo = 4;
  static constexpr float cell_metres = 10;
  static constexpr float step_seconds = 0.0008F;
  static constexpr float source_hertz = 12;
  static constexpr float layer_cells = 24;

  /// A cube of `n` cells a side, with the source an eighth of the way down.
  AcousticWave(const Exec& exec, int n)
      : m_exec(exec), m_n(n), m_now("now", n + 2 * halo, n + 2 * halo, n + 2 * halo),
        m_before("before", n + 2 * halo, n + 2 * halo, n + 2 * halo),
        m_courant_squared("courant", n, n, n), m_sponge("sponge", n) {
    build_medium();
  }

  /// By this step the wave has crossed about two thirds of the cube.
  [[nodiscard]] int busy_step() const { return m_n * 1500 / 512; }

  void advance(int steps) {
    for (const int last = m_step + steps; m_step < last; ++m_step) {
      step();
      std::swap(m_now, m_before);
    }
  }

  /// The pressure without its halos; not a copy.
  [[nodiscard]] auto pressure() const {
    const std::pair inside(+halo, halo + m_n);
    return Kokkos::subview(m_now, inside, inside, inside);
  }

  // Public because CUDA allows no lambda in a private function.
  void build_medium() {
    const Field courant_squared = m_courant_squared;
    const auto sponge = m_sponge;
    const int n = m_n;
    for_each_cell(
        "medium", KOKKOS_LAMBDA(int z, int y, int x) {
          const float layer =
              floorf((float(z) + 0.15F * float(x) + 0.08F * float(y)) / layer_cells);
          const float layers = floorf(1.23F * float(n) / layer_cells);
          const float noise = sinf(0.071F * float(x) + 2 * sinf(0.043F * float(z))) *
                              sinf(0.059F * float(y) + 0.083F * float(z));
          const float speed = (1500 + 3000 * layer / fmaxf(layers, 1)) * (1 + 0.03F * noise);
          const float courant = speed * step_seconds / cell_metres;
          courant_squared(z, y, x) = courant * courant;
          if (z == 0 && y == 0) {
            const float depth = fmaxf(1 - fminf(float(x), float(n - 1 - x)) / (float(n) / 16), 0);
            sponge(x) = expf(-0.04F * depth * depth);
          }
        });
  }

  void step() {
    const float phase = std::numbers::pi_v<float> * source_hertz *
                        (float(m_step) * step_seconds - 1.2F / source_hertz);
    const float ricker = (1 - 2 * phase * phase) * std::exp(-phase * phase);
    const int n = m_n;
    const std::int64_t row = n + 2 * halo;
    const float* now = m_now.data() + halo * (row * row + row + 1);
    float* next = m_before.data() + halo * (row * row + row + 1);
    const float* courant_squared = m_courant_squared.data();
    const float* sponge = m_sponge.data();
    for_each_cell(
        "step", KOKKOS_LAMBDA(int z, int y, int x) {
          const std::int64_t cell = (z * row + y) * row + x;
          const auto ring = [&](int d) {
            return now[cell - d] + now[cell + d] + now[cell - d * row] + now[cell + d * row] +
                   now[cell - d * row * row] + now[cell + d * row * row];
          };
          const float laplacian = -205.F / 24 * now[cell] + 8.F / 5 * ring(1) - 1.F / 5 * ring(2) +
                                  8.F / 315 * ring(3) - 1.F / 560 * ring(4);
          const float source = ricker * float(int(z == n / 8) * int(y == n / 2) * int(x == n / 2));
          const float damping = sponge[z] * sponge[y] * sponge[x];
          next[cell] =
              damping * (2 * now[cell] - damping * next[cell] +
                         courant_squared[(std::int64_t(z) * n + y) * n + x] * laplacian + source);
        });
  }

  template <class Body> void for_each_cell(const char* label, const Body& body) const {
    const int n = m_n;
    using Teams = Kokkos::TeamPolicy<Exec>;
    const bool on_host = Kokkos::SpaceAccessibility<Exec, Kokkos::HostSpace>::accessible;
    Kokkos::parallel_for(
        label, Teams(m_exec, n * n, on_host ? 1 : 256),
        KOKKOS_LAMBDA(const typename Teams::member_type& team) {
          const int z = team.league_rank() / n;
          const int y = team.league_rank() % n;
          Kokkos::parallel_for(Kokkos::TeamVectorRange(team, n), [&](int x) { body(z, y, x); });
        });
  }

private:
  Exec m_exec;
  int m_n;
  int m_step = 0;
  Field m_now;
  Field m_before;
  Field m_courant_squared;
  Kokkos::View<float*, Exec> m_sponge;
};

} // namespace
} // namespace example
