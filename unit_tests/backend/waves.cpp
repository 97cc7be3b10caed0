// The votes and exchanges on which the GPU algorithms rest, at whatever width a wave has.
#include <blockwise/detail/backend/device_team.hpp>
#include <blockwise/detail/backend/device_wave.hpp>

#include <catch2/catch_test_macros.hpp>

namespace test {
namespace {

using namespace blockwise::detail;

constexpr int teams = 64;
constexpr int kinds = 3;

struct Seen {
  int width;
  uint64_t together;  ///< the lanes of this one's kind that it met
  uint64_t odd;       ///< those of them whose number is odd
  int64_t from_first; ///< what the first of them passed
  int sum_in_wave;
  int sum_in_team;
};

KOKKOS_INLINE_FUNCTION int64_t passed_by(int thread) { return thread * 0x100000001; }

struct Probe {
  static constexpr int team_size = 256;
  static constexpr int resident_teams = 1;
  Seen* seen;

  BLOCKWISE_DEVICE void operator()(DeviceTeam<team_size>& team, int index) const {
    const int thread = index * team_size + team.rank();
    Seen& own = seen[thread];
    int total = 0;
    own.width = Wave::size;
    own.sum_in_wave = Wave().sum_through(Wave::lane());
    own.sum_in_team = team.scan(team.rank(), total);
    const Wave alike = Wave::present().agreeing_on(Wave::lane() % kinds);
    own.together = alike.members();
    own.odd = alike.ballot(Wave::lane() % 2 == 1);
    own.from_first = alike.from(alike.first(), passed_by(thread));
  }
};

TEST_CASE("The lanes of a wave vote and exchange, all or some", "[backend]") {
  const Kokkos::View<Seen*, DeviceSpace> on_device("seen", teams * Probe::team_size);
  launch_teams("test", DeviceSpace(), teams, Probe{on_device.data()});
  const auto seen = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), on_device);
  const int width = seen[0].width;
#if defined(BLOCKWISE_EMULATE_64_LANES)
  REQUIRE(width == 64);
#endif

  uint64_t of_kind[kinds] = {};
  for (int lane = 0; lane < width; ++lane) {
    of_kind[lane % kinds] |= uint64_t(1) << lane;
  }
  int met_all = 0;
  for (int thread = 0; thread < seen.extent_int(0); ++thread) {
    CAPTURE(thread);
    const Seen& own = seen[thread];
    const int lane = thread % width;
    const int rank = thread % Probe::team_size;
    REQUIRE(own.sum_in_wave == lane * (lane + 1) / 2);
    REQUIRE(own.sum_in_team == rank * (rank - 1) / 2);
    REQUIRE((own.together >> lane & 1) == 1);
    REQUIRE((own.together & ~of_kind[lane % kinds]) == 0);
    REQUIRE(own.odd == (own.together & 0xAAAAAAAAAAAAAAAA));
    const int first = thread - lane + trailing_zeros(own.together);
    REQUIRE(own.together == seen[first].together);
    REQUIRE(own.from_first == passed_by(first));
    met_all += int(own.together == of_kind[lane % kinds]);
  }
  // Lanes need not meet, but if they seldom did, other tests would not see whole waves.
  CHECK(met_all > seen.extent_int(0) * 9 / 10);
}

} // namespace
} // namespace test
