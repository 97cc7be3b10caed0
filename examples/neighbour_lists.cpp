// Finds the neighbours of particles, and sorts each list by distance: once inside the kernel that
// builds the lists, and once from the host.
#include <blockwise/sort.hpp>

#include <cstdio>

using Exec = Kokkos::DefaultExecutionSpace;
using Member = Kokkos::TeamPolicy<Exec>::member_type;

constexpr int edge = 12;
constexpr int particles = edge * edge * edge;
constexpr int squared_cutoff = 6;

/// The particles sit on a lattice, so many distances tie.
KOKKOS_INLINE_FUNCTION int squared_distance(int a, int b) {
  int sum = 0;
  for (int axis = 0; axis < 3; ++axis, a /= edge, b /= edge) {
    sum += (a % edge - b % edge) * (a % edge - b % edge);
  }
  return sum;
}

template <class Visit> KOKKOS_INLINE_FUNCTION void for_each_neighbour(int particle, Visit visit) {
  for (int other = 0; other < particles; ++other) {
    if (other != particle && squared_distance(particle, other) <= squared_cutoff) {
      visit(other);
    }
  }
}

/// Returns the number of places in which the two results differ.
int sort_both_ways(const Exec& exec) {

  const Kokkos::View<int*> offsets("offsets", particles + 1);
  int pairs = 0;
  Kokkos::parallel_scan(
      "count", Kokkos::RangePolicy<Exec>(exec, 0, particles),
      KOKKOS_LAMBDA(int particle, int& sum, bool last) {
        for_each_neighbour(particle, [&](int /*other*/) { ++sum; });
        if (last) {
          offsets(particle + 1) = sum;
        }
      },
      pairs);

  const Kokkos::View<int*> neighbours("neighbours", pairs);
  const Kokkos::View<int*> distances("distances", pairs);
  const Kokkos::View<int*> in_kernel("sorted in the kernel", pairs);
  Kokkos::parallel_for(
      "list", Kokkos::TeamPolicy<Exec>(exec, particles, Kokkos::AUTO),
      KOKKOS_LAMBDA(const Member& member) {
        const int particle = member.league_rank();
        Kokkos::single(Kokkos::PerTeam(member), [&] {
          int next = offsets(particle);
          for_each_neighbour(particle, [&](int other) {
            distances(next) = squared_distance(particle, other);
            neighbours(next) = in_kernel(next) = other;
            ++next;
          });
        });
        const auto list =
            Kokkos::subview(in_kernel, Kokkos::make_pair(offsets(particle), offsets(particle + 1)));
        blockwise::stable_team_sort(member, list, [&](int a, int b) {
          return squared_distance(particle, a) < squared_distance(particle, b);
        });
      });

  blockwise::stable_sort_segments_by_key(exec, distances, neighbours, offsets);

  // Both sorts are stable, so they agree on the ties too.
  int differences = 0;
  Kokkos::parallel_reduce(
      "compare", Kokkos::RangePolicy<Exec>(exec, 0, pairs),
      KOKKOS_LAMBDA(int i, int& count) { count += int(neighbours(i) != in_kernel(i)); },
      differences);
  const auto nearest = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), neighbours);
  std::printf("%d pairs, %d differences; nearest to particle 0: %d %d %d %d\n", pairs, differences,
              nearest(0), nearest(1), nearest(2), nearest(3));
  return differences;
}

int main(int argc, char** argv) try {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  return sort_both_ways(Exec()) == 0 ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
