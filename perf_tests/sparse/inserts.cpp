// Inserts with their flush, small flushes into large maps, and memory.
#include "sparse/pooled_map.hpp"

#include <blockwise/block_map.hpp>

namespace bench {
namespace {

using std::int64_t;
using std::uint64_t;

template <class Exec> using Map = blockwise::BlockMap<Exec, 64, float>;

enum class Arrival { by_block, by_far_block, scattered, one_per_block, repeated };

/// The cell of each of 2^bits inserts.
template <Arrival Kind> struct Cells {
  int bits;

  [[nodiscard]] int64_t count() const { return int64_t(1) << bits; }
  [[nodiscard]] int64_t blocks() const {
    return count() / (Kind == Arrival::one_per_block ? 1 : Kind == Arrival::repeated ? 512 : 64);
  }
  KOKKOS_FORCEINLINE_FUNCTION uint64_t operator()(uint64_t i) const {
    switch (Kind) {
    case Arrival::by_block:
      return i;
    case Arrival::by_far_block:
      return shuffled(i / 64, 30) * 64 + i % 64;
    case Arrival::scattered:
      return shuffled(i, bits);
    case Arrival::one_per_block:
      return shuffled(i, 30) * 64 + i % 64;
    default:
      return i / 8;
    }
  }
};

KOKKOS_FORCEINLINE_FUNCTION float value_of(int64_t i) { return float(i * 37 % 1024); }

template <class Editor, class Cells> struct Stage {
  Editor editor;
  Cells cells;
  KOKKOS_FORCEINLINE_FUNCTION void operator()(int64_t i) const {
    editor.insert(cells(i), value_of(i));
  }
};

template <class Peer, class Cells, bool LooksFirst, bool Adds> struct PeerInsert {
  Peer peer;
  Cells cells;
  KOKKOS_FORCEINLINE_FUNCTION void operator()(int64_t i) const {
    float& value = peer.template activate<LooksFirst>(cells(i));
    if constexpr (Adds) {
      Kokkos::atomic_add(&value, value_of(i));
    } else {
      value = value_of(i);
    }
  }
};

template <class Exec, class Cells, class... Operation>
void insert(Map<Exec>& map, const Cells& cells, int64_t first, int64_t count,
            const Operation&... operation) {
  const Exec exec;
  Kokkos::parallel_for("insert", Range<Exec>(exec, first, first + count),
                       Stage<typename Map<Exec>::Editor, Cells>{map.editor(), cells});
  map.flush(exec, operation...);
  exec.fence();
}

template <class Exec, class Peer, class Cells>
bool agree(const Map<Exec>& map, const Peer& peer, const Cells& cells) {
  const auto reader = map.reader();
  int64_t wrong = 0;
  Kokkos::parallel_reduce(
      "check", Range<Exec>(0, cells.count()),
      KOKKOS_LAMBDA(int64_t i, int64_t& own) {
        own += !reader.contains(cells(i)) || reader.get(cells(i)) != peer.get(cells(i));
      },
      wrong);
  return wrong == 0 && !peer.overflowed();
}

template <class Exec, Arrival Kind, class... Operation>
void add_inserts(const char* row, const std::string& name, int bits,
                 const Operation&... operation) {
  bits = options().small ? 12 : bits;
  add_case(sparse_row<Exec>(row), "2^" + std::to_string(bits) + " inserts, " + name, Exec::name(),
           [=](Case& current) {
             const Exec exec;
             const Cells<Kind> cells{bits};
             Map<Exec> map(exec);
             map.reserve_edits(exec, cells.count());
             map.reserve_blocks(exec, cells.blocks());
             using Peer = PooledMap<Exec, 64>;
             Peer peer(cells.blocks());
             const auto with_peer = [&](auto looks_first) {
               using Kernel = PeerInsert<Peer, Cells<Kind>, decltype(looks_first)::value,
                                         Kind == Arrival::repeated>;
               return Contender{"",
                                [&] {
                                  Kokkos::parallel_for("peer", Range<Exec>(exec, 0, cells.count()),
                                                       Kernel{peer, cells});
                                  exec.fence();
                                },
                                [&] { peer.clear(); }};
             };
             const auto rates = current.rates(
                 {{"", [&] { insert<Exec>(map, cells, 0, cells.count(), operation...); },
                   [&] {
                     map.clear(exec);
                     exec.fence();
                   }},
                  with_peer(std::false_type()),
                  with_peer(std::true_type())},
                 double(cells.count()) / 1e9);
             require(agree<Exec>(map, peer, cells), "the maps differ");
             current.report(rates[0].value_or(0), "UnorderedMap and pool",
                            std::max(rates[1], rates[2]), "Gcell/s");
           });
}

template <class Exec> void time_small_flush(Case& current) {
  static constexpr int64_t added = 64 * 1000;
  const Exec exec;
  const Cells<Arrival::by_far_block> cells{};
  const auto flush_into = [&](Map<Exec>& map, int64_t blocks) {
    map.reserve_edits(exec, 64 * blocks);
    insert<Exec>(map, cells, 0, 64 * blocks);
    map.shrink_to_fit(exec);
    map.reserve_edits(exec, added);
    insert<Exec>(map, cells, 64 * blocks, added);
    const auto last = Kokkos::subview(map.cells(exec), std::pair(64 * blocks, 64 * blocks + added));
    return Contender{"into 10^4 blocks",
                     [&map, cells, blocks] { insert<Exec>(map, cells, 64 * blocks, added); },
                     [&map, exec, last] {
                       map.erase(exec, last);
                       exec.fence();
                     }};
  };
  Map<Exec> large(exec);
  Map<Exec> small(exec);
  const int64_t blocks = options().small ? 2000 : 1000000;
  current.compare({flush_into(large, blocks), flush_into(small, 10000)}, 1e-3, "kflush/s");
  require(large.cell_count(exec) == 64 * blocks + added && small.block_count() == 11000,
          "cells are missing");
}

template <class Exec> void measure_memory(Case& current) {
  const Exec exec;
  const Cells<Arrival::by_far_block> cells{options().small ? 20 : 24};
  Map<Exec> map(exec);
  map.reserve_edits(exec, cells.count());
  insert<Exec>(map, cells, 0, cells.count());
  map.shrink_to_fit(exec);
  require(map.cell_count(exec) == cells.count(), "cells are missing");
  map.shrink_to_fit(exec);
  current.report(double(cells.count()) * sizeof(float) / double(map.bytes()), "values plus 10%",
                 1 / 1.1, "share");
}

template <class Exec> void add_cases() {
  using blockwise::Sum;
  const int bits = blockwise::detail::runs_on_host<Exec> ? 24 : 26;
  add_inserts<Exec, Arrival::by_block>("G1", "64 to a block", bits);
  add_inserts<Exec, Arrival::by_far_block>("G1", "64 to a random block", bits);
  add_inserts<Exec, Arrival::by_block>("G1", "64 to a block", 20);
  add_inserts<Exec, Arrival::repeated>("G1", "sums of 8", bits, Sum());
  add_inserts<Exec, Arrival::repeated>("G1", "sums of 8 in any order", bits,
                                       blockwise::AnyOrder{Sum()});
  add_inserts<Exec, Arrival::scattered>("G2", "scattered", bits);
  add_inserts<Exec, Arrival::one_per_block>("G2", "one to a block", bits - 4);
  add_case("G5", "1000 new blocks into 10^6", Exec::name(), time_small_flush<Exec>);
  add_case("G6", "values' share of the memory", Exec::name(), measure_memory<Exec>);
}

} // namespace

void add_sparse_insert_cases() {
#define BLOCKWISE_ADD(Space) add_cases<Space>();
  BLOCKWISE_FOR_EACH_SPACE(BLOCKWISE_ADD)
}

} // namespace bench
