// Neighbour tables, dilation, boundaries and boxes.
#include "sparse/enumerate.hpp"
#include "sparse/mask_geometry.hpp"
#include "sparse/run_sort.hpp"

namespace blockwise::detail::sparse {
namespace {

/// Returns marks: each word of the masks, met with `select(word)`.
template <class Exec, class Select>
const uint32_t* active_among(const char* label, const Exec& exec, StoreOf<Exec>& store,
                             const Select& select) {
  uint32_t* marks = Removal<Exec>::marks(exec, store);
  const uint32_t* masks = store.masks();
  for_each(
      label, exec, store.word_count(), KOKKOS_LAMBDA(int64_t word) {
        marks[word] = masks[word] != 0 ? masks[word] & select(word) : 0;
      });
  return marks;
}

/// A bit for each absent neighbour of a block that its cells may reach into.
BLOCKWISE_INLINE uint32_t reached_blocks(Lattice lattice, const CellBox<3>& extent,
                                         const int* around, Reach reach) {
  uint32_t reached = 0;
  for (int direction = 0; direction < lattice.neighbour_count(); ++direction) {
    bool reaches = around[direction] == absent;
    int axes = 0;
    BLOCKWISE_ALWAYS_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const int step = step_along(lattice, axis, direction);
      reaches &= (step >= 0 || extent.lower[axis] < reach.radius) &&
                 (step <= 0 || extent.upper[axis] + reach.radius > lattice.edge());
      axes += step != 0 ? 1 : 0;
    }
    reached |= uint32_t(reaches && (axes == 1 || reach.has_corners)) << direction;
  }
  return reached;
}

/// A bit for each axis along which the cells of a block reach out of the coordinates' range.
BLOCKWISE_INLINE uint32_t axes_past_limit(Lattice lattice, const Point& corner,
                                          const CellBox<3>& extent, Reach reach) {
  uint32_t axes = 0;
  BLOCKWISE_ALWAYS_UNROLL
  for (int axis = 0; axis < 3; ++axis) {
    const int64_t farthest =
        max(-(corner.at[axis] + extent.lower[axis]), corner.at[axis] + extent.upper[axis]);
    axes |= uint32_t(farthest + reach.radius > lattice.limit()) << axis;
  }
  return axes;
}

/// Adds empty blocks, in the order of their keys, wherever a dilation may put cells.
template <class Exec> void add_reached_blocks(const Exec& exec, StoreOf<Exec>& store, Reach reach) {
  const Lattice lattice = store.schema.lattice;
  const int* neighbours = Topology<Exec>::neighbours(exec, store);
  const uint32_t* masks = store.masks();
  const uint64_t* keys = store.table().keys;
  uint32_t* reached = nullptr;
  uint64_t* starts = nullptr;
  lend_from(exec, store.cache.per_block, "blockwise::sparse::per_block", [&](auto take) {
    take(reached, store.block_count);
    take(starts, store.block_count);
  });
  uint32_t past_limit = 0;
  Kokkos::parallel_reduce(
      "blockwise::sparse::find_reached", index_range(exec, store.block_count),
      KOKKOS_LAMBDA(int64_t slot, uint32_t& axes) {
        const CellBox<3> extent = extent_of(lattice, masks, slot);
        reached[slot] =
            reached_blocks(lattice, extent, neighbours + slot * lattice.neighbour_count(), reach);
        axes |= axes_past_limit(lattice, lattice.cell_at(keys[slot], 0), extent, reach);
      },
      Kokkos::BOr<uint32_t>(past_limit));
  if (past_limit != 0) {
    fail("dilate", "the cells would pass the limit of ", lattice.limit(), " along axis ",
         trailing_zeros(past_limit));
  }
  const auto count = int64_t(enumerate(
      "blockwise::sparse::count_reached", exec, store, store.block_count,
      KOKKOS_LAMBDA(int64_t slot) { return count_ones(reached[slot]); },
      KOKKOS_LAMBDA(int64_t slot, uint64_t before, uint64_t /*own*/) { starts[slot] = before; }));
  if (count == 0) {
    return;
  }
  if (count > most_edits) {
    fail("dilate", "the cells reach into ", count, " absent blocks; the limit is ", most_edits);
  }

  Run* runs = nullptr;
  Run* spare = nullptr;
  uint32_t* counters = nullptr;
  lend_from(exec, store.cache.per_run, "blockwise::sparse::per_run", [&](auto take) {
    take(runs, count);
    take(spare, count);
    take(counters, RunSort<Exec>::counters_needed(exec, {nullptr, count}));
  });
  uint64_t varying_bits = 0;
  Kokkos::parallel_reduce(
      "blockwise::sparse::list_reached", index_range(exec, store.block_count),
      KOKKOS_LAMBDA(int64_t slot, uint64_t& varying) {
        Run* next = runs + starts[slot];
        for (uint32_t left = reached[slot]; left != 0; left &= left - 1) {
          const uint64_t key = neighbour_of(lattice, keys[slot], trailing_zeros(left)).key;
          *next++ = {key, 0, 0};
          varying |= key ^ keys[0];
        }
      },
      Kokkos::BOr<uint64_t>(varying_bits));
  const Run* sorted = RunSort<Exec>::sort(exec, {runs, count}, varying_bits, spare, counters);

  auto* distinct = reinterpret_cast<uint64_t*>(sorted == runs ? spare : runs);
  const auto added = int64_t(enumerate(
      "blockwise::sparse::find_blocks", exec, store, count, StartsBlock{sorted},
      KOKKOS_LAMBDA(int64_t i, uint64_t before, uint64_t is_first) {
        if (is_first != 0) {
          distinct[before] = sorted[i].key;
        }
      }));
  Slots<Exec>::make_room(exec, store, added);
  using Memory = typename Exec::memory_space;
  copy_bytes<Memory, Memory>(exec, store.table().keys + store.block_count, distinct,
                             added * sizeof(uint64_t));
  Slots<Exec>::append(exec, store, added);
}

template <class Exec> void grow_masks(const Exec& exec, StoreOf<Exec>& store, Reach reach) {
  int* scratch = Removal<Exec>::scratch(exec, store, store.block_count);
  uint32_t* masks = store.masks();
  uint32_t* grown = Removal<Exec>::marks(exec, store);
  const WithinReach<false> near_active{store.schema.lattice, masks,
                                       Topology<Exec>::neighbours(exec, store), reach};
  for_each(
      "blockwise::sparse::grow_masks", exec, store.word_count(),
      KOKKOS_LAMBDA(int64_t word) { grown[word] = masks[word] == ~0U ? ~0U : near_active(word); });
  using Memory = typename Exec::memory_space;
  copy_bytes<Memory, Memory>(exec, masks, grown, store.word_count() * sizeof(uint32_t));
  store.cache.cell_count.reset();
  Removal<Exec>::free_empty(exec, store, nullptr, store.block_count, scratch);
}

} // namespace

template <class Exec>
const int* Topology<Exec>::neighbours(const Exec& exec, StoreOf<Exec>& store) {
  const Lattice lattice = store.schema.lattice;
  const int count = lattice.neighbour_count();
  int* slots = nullptr;
  lend_from(exec, store.cache.neighbours, "blockwise::sparse::neighbours",
            [&](auto take) { take(slots, store.block_count * count); });
  if (!store.cache.has_neighbours) {
    const Table table = store.table();
    for_each_part(
        "blockwise::sparse::find_neighbours", exec, store.block_count, count,
        KOKKOS_LAMBDA(int64_t slot, Share share) {
          for (int direction = share.first; direction < share.end; direction += share.step) {
            slots[slot * count + direction] =
                table.find(neighbour_of(lattice, table.keys[slot], direction));
          }
        });
    store.cache.has_neighbours = true;
  }
  return slots;
}

template <class Exec>
void Topology<Exec>::dilate(const Exec& exec, StoreOf<Exec>& store, Reach reach) {
  const ProfilingRegion profile("blockwise::sparse::dilate");
  check_reach(__func__, store.schema.lattice, reach);
  const int64_t old_count = store.block_count;
  try {
    add_reached_blocks(exec, store, reach);
    grow_masks(exec, store, reach);
  } catch (...) { // before any mask has changed
    Slots<Exec>::truncate(exec, store, old_count);
    throw;
  }
}

template <class Exec>
const uint32_t* Topology<Exec>::boundary(const Exec& exec, StoreOf<Exec>& store, Reach reach) {
  check_reach("tag_boundary", store.schema.lattice, reach);
  return active_among(
      "blockwise::sparse::find_boundary", exec, store,
      WithinReach<true>{store.schema.lattice, store.masks(), neighbours(exec, store), reach});
}

template <class Exec>
const uint32_t* Topology<Exec>::inside(const Exec& exec, StoreOf<Exec>& store,
                                       const Region& region) {
  return active_among("blockwise::sparse::find_inside", exec, store,
                      WithinRegion{store.schema.lattice, store.table().keys, region});
}

template <class Exec> Region Topology<Exec>::bounds(const Exec& exec, const StoreOf<Exec>& store) {
  const Lattice lattice = store.schema.lattice;
  const uint32_t* masks = store.masks();
  const uint64_t* keys = store.table().keys;
  Region region{};
  for (int axis = 0; axis < lattice.dim && store.block_count > 0; ++axis) {
    Kokkos::MinMaxScalar<int64_t> range;
    Kokkos::parallel_reduce(
        "blockwise::sparse::bounds", index_range(exec, store.block_count),
        KOKKOS_LAMBDA(int64_t slot, Kokkos::MinMaxScalar<int64_t>& own) {
          const int64_t corner = lattice.cell_at(keys[slot], 0).at[axis];
          if (corner < own.min_val || corner + lattice.edge() > own.max_val) {
            const CellBox<3> extent = extent_of(lattice, masks, slot);
            own.min_val = min(own.min_val, corner + extent.lower[axis]);
            own.max_val = max(own.max_val, corner + extent.upper[axis]);
          }
        },
        Kokkos::MinMax<int64_t>(range));
    region.lower.at[axis] = range.min_val;
    region.upper.at[axis] = range.max_val;
  }
  return region;
}

#define BLOCKWISE_INSTANTIATE(Space) template struct Topology<Space>;
BLOCKWISE_FOR_EACH_SPACE(BLOCKWISE_INSTANTIATE)

} // namespace blockwise::detail::sparse
