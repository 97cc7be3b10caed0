// The pool of blocks and its table: growing, shrinking and adding.
#include "sparse/enumerate.hpp"
#include "sparse/raw_values.hpp"

namespace blockwise::detail::sparse {
namespace {

/// Enters slots `first` to `first + count - 1`, whose keys are distinct and not in the table.
template <class Exec>
void enter(const Exec& exec, const Table& table, int64_t first, int64_t count) {
  for_each(
      "blockwise::sparse::enter_keys", exec, count, KOKKOS_LAMBDA(int64_t i) {
        Table::Probe probe = table.probe_for(table.keys[first + i]);
        const uint32_t own = probe.tag | uint32_t(first + i + 1);
        for (;; probe.place = table.after(probe.place)) {
          uint32_t* entry = table.entries + probe.place;
          const uint32_t seen = *static_cast<volatile uint32_t*>(entry);
          if (table.slot_in(seen) == absent &&
              Kokkos::atomic_compare_exchange(entry, seen, own) == seen) {
            return;
          }
        }
      });
}

template <class Exec>
bool lie_in_box(const Exec& exec, const Table& table, int64_t first, int64_t count) {
  int outside = 0;
  Kokkos::parallel_reduce(
      "blockwise::sparse::check_box", index_range(exec, count),
      KOKKOS_LAMBDA(int64_t i, int& own) {
        const Point block = table.lattice.block_at(table.keys[first + i]);
        own += int(!table.box.has_place_for(block, max(table.lattice.dim, 1)));
      },
      outside);
  return outside == 0;
}

/// A box around the first `count` slots, or none if the table is too small for it. Its margin takes
/// a halo, and keeps a growing map from needing a new box at every flush.
template <class Exec> BlockBox box_around(const Exec& exec, const Table& table, int64_t count) {
  BlockBox box{{}, {1, 1, 1}};
  int64_t room = count > 0 ? table.size : 0;
  for (int axis = 0; axis < max(table.lattice.dim, 1) && room > 0; ++axis) {
    Kokkos::MinMaxScalar<int64_t> range;
    Kokkos::parallel_reduce(
        "blockwise::sparse::find_box", index_range(exec, count),
        KOKKOS_LAMBDA(int64_t slot, Kokkos::MinMaxScalar<int64_t>& own) {
          const Point block = table.lattice.block_at(table.keys[slot]);
          own.min_val = min(own.min_val, block.at[axis]);
          own.max_val = max(own.max_val, block.at[axis]);
        },
        Kokkos::MinMax<int64_t>(range));
    const int64_t span = range.max_val - range.min_val + 1;
    const int64_t margin = span / 16 + 1;
    box.lower.at[axis] = range.min_val - margin;
    const int64_t extent = span + 2 * margin + 1;
    box.extent[axis] = uint32_t(extent);
    room /= extent;
  }
  return room > 0 ? box : BlockBox{};
}

/// Fills the table from the keys, which drops the halo.
template <class Exec> void refill(const Exec& exec, StoreOf<Exec>& store, const BlockBox& box) {
  store.box = box;
  set_to_zero(exec, store.pool.entries.data(), store.pool.entries.size());
  enter(exec, store.table(), 0, store.block_count);
  store.entries_used = store.entries_at_refill = store.block_count;
  store.cache.has_neighbours &= std::exchange(store.halo_count, 0) == 0;
}

/// Readies the table for `count` more blocks, whose keys are in their slots.
template <class Exec> void prepare_table(const Exec& exec, StoreOf<Exec>& store, int64_t count) {
  const Table table = store.table();
  const auto find_box = [&] { return box_around(exec, table, store.block_count + count); };
  // A new box takes time in proportion to the table, which enough new blocks must have paid for.
  const bool is_paid = 128 * (store.entries_used + count - store.entries_at_refill) >= table.size;
  if (store.halo_count > 0 || 4 * (store.entries_used + count) > 3 * int64_t(table.size)) {
    refill(exec, store, find_box());
  } else if (table.has_box()) {
    if (!lie_in_box(exec, table, store.block_count, count)) {
      refill(exec, store, is_paid ? find_box() : BlockBox{});
    }
  } else if (is_paid && 2 * count >= store.block_count) {
    if (const BlockBox box = find_box(); box.extent[0] > 0) {
      refill(exec, store, box);
    }
  }
}

template <class Exec> void move_to_pool(const Exec& exec, StoreOf<Exec>& store, int64_t capacity) {
  if (capacity > most_blocks) {
    fail("reserve_blocks", capacity, " blocks are more than the ", most_blocks,
         " that a map can hold");
  }
  exec.fence();
  store.cache.spare_values.clear();
  auto pool = allocate_pool<typename Exec::memory_space>(exec, store.schema, capacity);
  copy_blocks(exec, store.schema, store.block_count, pool, store.pool);
  exec.fence();
  store.pool = std::move(pool);
  Slots<Exec>::index(exec, store);
}

} // namespace

template <class Exec>
StoreOf<Exec> Slots<Exec>::create(const Exec& exec, const Schema& schema, int64_t capacity) {
  using Memory = typename Exec::memory_space;
  StoreOf<Exec> store;
  store.schema = schema;
  store.pool = allocate_pool<Memory>(exec, schema, capacity);
  set_to_zero(exec, store.pool.masks.data(), schema.lattice.block_size() / 8);
  for (int property = 0; property < schema.property_count(); ++property) {
    const std::vector<char>& background = schema.properties[property].background;
    std::vector<char> block;
    for (int cell = 0; cell < schema.lattice.block_size(); ++cell) {
      block.insert(block.end(), background.begin(), background.end());
    }
    copy_bytes<Memory, Kokkos::HostSpace>(exec, store.pool.values[property].data(), block.data(),
                                          block.size());
    exec.fence();
  }
  index(exec, store);
  Staging<Exec>::resize(exec, store, 0);
  return store;
}

template <class Exec>
void Slots<Exec>::reserve(const Exec& exec, StoreOf<Exec>& store, int64_t capacity) {
  if (capacity > store.pool.capacity) {
    move_to_pool(exec, store, capacity);
  }
}

template <class Exec>
void Slots<Exec>::make_room(const Exec& exec, StoreOf<Exec>& store, int64_t more_blocks) {
  const int64_t needed = store.block_count + more_blocks;
  if (needed > store.pool.capacity) {
    move_to_pool(exec, store, max(needed, min(store.pool.capacity * 3 / 2, most_blocks)));
  }
}

template <class Exec> void Slots<Exec>::shrink(const Exec& exec, StoreOf<Exec>& store) {
  exec.fence();
  store.cache = {};
  Staging<Exec>::resize(exec, store, 0);
  if (store.block_count < store.pool.capacity) {
    move_to_pool(exec, store, store.block_count);
  }
}

template <class Exec>
void Slots<Exec>::truncate(const Exec& exec, StoreOf<Exec>& store, int64_t count) {
  store.block_count = count;
  store.cache.has_neighbours = false;
  store.cache.cell_count.reset();
  index(exec, store);
}

template <class Exec> void Slots<Exec>::index(const Exec& exec, StoreOf<Exec>& store) {
  refill(exec, store, box_around(exec, store.table(), store.block_count));
}

template <class Exec>
void Slots<Exec>::append(const Exec& exec, StoreOf<Exec>& store, int64_t count) {
  if (count == 0) {
    return;
  }
  prepare_table(exec, store, count);
  const int64_t first = store.block_count;
  enter(exec, store.table(), first, count);
  set_to_zero(exec, store.masks() + store.word_count(),
              count * store.schema.lattice.block_size() / 8);
  copy_values(
      "blockwise::sparse::fill_background", exec, store, count,
      KOKKOS_LAMBDA(int64_t i) { return Move{first + i, absent}; });
  store.block_count += count;
  store.entries_used += count;
  store.cache.has_neighbours = false;
  store.cache.cell_count.reset();
}

template <class Exec> Numbering Slots<Exec>::numbering(const Exec& exec, StoreOf<Exec>& store) {
  auto& cache = store.cache;
  if (!cache.cell_count) {
    cache.cell_count =
        number_cells(exec, store, store.masks(), store.word_count(), cache.numbers).count;
  }
  return {store.masks(), reinterpret_cast<const int64_t*>(cache.numbers.data()), *cache.cell_count};
}

template <class Exec>
char* Slots<Exec>::spare_values(const Exec& exec, StoreOf<Exec>& store, int property) {
  using Memory = typename Exec::memory_space;
  store.cache.spare_values.resize(store.schema.property_count());
  RawBytes<Memory>& spare = store.cache.spare_values[property];
  const RawBytes<Memory>& values = store.pool.values[property];
  const int64_t block_bytes = store.schema.block_bytes(property);
  if (spare.size() == 0) {
    spare = allocate_bytes<Memory>(exec, "blockwise::sparse::values", values.size());
    copy_bytes<Memory, Memory>(exec, spare.data(), values.data(), block_bytes);
  }
  if (store.halo_count > 0) {
    const int64_t halo = (1 + store.block_count) * block_bytes;
    copy_bytes<Memory, Memory>(exec, spare.data() + halo, values.data() + halo,
                               store.halo_count * block_bytes);
  }
  return spare.data() + block_bytes;
}

#define BLOCKWISE_INSTANTIATE(Space) template struct Slots<Space>;
BLOCKWISE_FOR_EACH_SPACE(BLOCKWISE_INSTANTIATE)

} // namespace blockwise::detail::sparse
