// The table of a map so large that many keys share a tag.
#include <blockwise/detail/sparse/table.hpp>

#include <catch2/catch_test_macros.hpp>

#include <vector>

namespace test {

using blockwise::detail::sparse::absent;
using blockwise::detail::sparse::Table;

TEST_CASE("A table finds its keys among equal tags and markers", "[sparse]") {
  constexpr int count = 48;
  for (std::uint64_t first_key = 0; first_key < 20000; first_key += 100) {
    std::vector<std::uint32_t> entries(count / 3 * 4);
    std::vector<std::uint64_t> keys(count);
    const Table table{entries.data(), keys.data(), std::uint32_t(entries.size()), (1U << 30) - 1};
    const auto slot_of = [](int i) { return i * 11 % count; };
    const auto is_removed = [](int i) { return i % 5 == 0; };
    for (int i = 0; i < count; ++i) {
      keys[slot_of(i)] = first_key + i;
      Table::Probe probe = table.probe_for(first_key + i);
      while (table.entries[probe.place] != Table::vacant) {
        probe.place = table.after(probe.place);
      }
      table.entries[probe.place] = is_removed(i) ? ~table.slot_bits : probe.tag | (slot_of(i) + 1);
    }
    for (int i = 0; i < 2 * count; ++i) {
      REQUIRE(table.find(first_key + i) == (i >= count || is_removed(i) ? absent : slot_of(i)));
    }
  }
}

} // namespace test
