// The memory of a map, and the compiled operations on it, which know its types only by their sizes.
#pragma once

#include <blockwise/detail/backend/host_space.hpp>
#include <blockwise/detail/bytes.hpp>
#include <blockwise/detail/sparse/block_crews.hpp>
#include <blockwise/detail/sparse/schema.hpp>

#include <functional>
#include <optional>

namespace blockwise::detail::sparse {

inline constexpr int64_t most_edits = int64_t(1) << 31;

/// A reserve that a count of edits which creeps up does not outgrow at once.
inline int64_t with_headroom(int64_t edits) {
  return max(edits, min(edits + edits / 8, most_edits));
}

/// Room for `capacity` blocks. The masks and values begin with the block of slot -1.
template <class Memory> struct Pool {
  int64_t capacity = 0;
  RawBytes<Memory> entries;
  RawBytes<Memory> keys;
  RawBytes<Memory> masks;
  std::vector<RawBytes<Memory>> values;
};

template <class Memory> struct Store {
  Schema schema;
  Pool<Memory> pool;
  int64_t block_count = 0;
  int64_t entries_used = 0; ///< at most; a removed block leaves a marker in the table
  int64_t entries_at_refill = 0;
  BlockBox box{}; ///< the table's

  /// Copies of other ranks' blocks, in the slots after `block_count`. Look-ups find them, but loops
  /// and flushes do not. New blocks or a new pool end them; drop them before erasing cells.
  int64_t halo_count = 0;

  int64_t reserved_edits = 0;
  RawBytes<Memory> log_directory; ///< for Editors: `log`, then `staged`
  RawBytes<Memory> log_memory;
  EditLog log{};
  std::vector<char*> staged;

  /// What can be made again.
  struct Cache {
    bool has_neighbours = false;
    std::optional<int64_t> cell_count; ///< known while `numbers` is right
    RawBytes<Memory> neighbours;
    RawBytes<Memory> numbers;
    RawBytes<Memory> sums;
    RawBytes<Memory> per_run;
    RawBytes<Memory> per_block;
    RawBytes<Memory> per_edit;
    RawBytes<Memory> per_word;
    RawBytes<Memory> freeing;
    RawBytes<Memory> sorting;
    std::vector<RawBytes<Memory>> spare_values; ///< where a stencil writes
  } cache;

  [[nodiscard]] Table table() const {
    return {reinterpret_cast<uint32_t*>(pool.entries.data()),
            reinterpret_cast<uint64_t*>(pool.keys.data()),
            uint32_t(pool.entries.size() / sizeof(uint32_t)),
            low_bits(bit_width(uint64_t(pool.capacity))),
            schema.lattice,
            box};
  }
  [[nodiscard]] uint32_t* masks() const {
    return reinterpret_cast<uint32_t*>(pool.masks.data()) + schema.lattice.mask_words();
  }
  [[nodiscard]] char* values(int property) const {
    return pool.values[property].data() + schema.block_bytes(property);
  }
  [[nodiscard]] int64_t word_count() const { return block_count * schema.lattice.mask_words(); }

  [[nodiscard]] std::size_t bytes() const {
    std::size_t sum = 0;
    for (const auto* part :
         {&pool.entries, &pool.keys, &pool.masks, &log_directory, &log_memory, &cache.neighbours,
          &cache.numbers, &cache.sums, &cache.per_run, &cache.per_block, &cache.per_edit,
          &cache.per_word, &cache.freeing, &cache.sorting}) {
      sum += part->size();
    }
    for (const auto* parts : {&pool.values, &cache.spare_values}) {
      for (const auto& part : *parts) {
        sum += part.size();
      }
    }
    return sum;
  }
};

template <class Exec> using StoreOf = Store<typename Exec::memory_space>;

template <class Memory, class Exec> struct OwnerOf {
  static_assert(EnabledSpaces::contains<Exec>,
                "The first argument must be an execution space that Blockwise was built for.");
  static_assert(std::is_same_v<Memory, typename Exec::memory_space>,
                "The map must lie in the execution space's own memory space.");
  using Type = Exec;
};

/// Uninitialised.
template <class Memory, class Exec>
Pool<Memory> allocate_pool(const Exec& exec, const Schema& schema, int64_t capacity) {
  // An emptier table is faster, but would add too much to small blocks.
  const int64_t entries = (schema.lattice.block_size() >= 256 ? 4 : 2) * (capacity + 1);
  Pool<Memory> pool{
      capacity,
      allocate_bytes<Memory>(exec, "blockwise::sparse::table", entries * sizeof(uint32_t)),
      allocate_bytes<Memory>(exec, "blockwise::sparse::keys", capacity * sizeof(uint64_t)),
      allocate_bytes<Memory>(exec, "blockwise::sparse::masks",
                             (capacity + 1) * schema.lattice.block_size() / 8),
      {}};
  for (int property = 0; property < schema.property_count(); ++property) {
    pool.values.push_back(allocate_bytes<Memory>(exec, "blockwise::sparse::values",
                                                 (capacity + 1) * schema.block_bytes(property)));
  }
  return pool;
}

/// Copies the masks and values of the first `count` slots and of slot -1, and the keys.
template <class Exec, class To, class From>
void copy_blocks(const Exec& exec, const Schema& schema, int64_t count, const Pool<To>& target,
                 const Pool<From>& source) {
  copy_bytes<To, From>(exec, target.keys.data(), source.keys.data(), count * sizeof(uint64_t));
  copy_bytes<To, From>(exec, target.masks.data(), source.masks.data(),
                       (count + 1) * schema.lattice.block_size() / 8);
  for (int property = 0; property < schema.property_count(); ++property) {
    copy_bytes<To, From>(exec, target.values[property].data(), source.values[property].data(),
                         (count + 1) * schema.block_bytes(property));
  }
}

template <class Exec> struct Slots {
  /// An empty store.
  static StoreOf<Exec> create(const Exec& exec, const Schema& schema, int64_t capacity);
  static void reserve(const Exec& exec, StoreOf<Exec>& store, int64_t capacity);
  static void shrink(const Exec& exec, StoreOf<Exec>& store);
  /// Keeps only the first blocks.
  static void truncate(const Exec& exec, StoreOf<Exec>& store, int64_t count);

  /// Fills the table from the keys, which drops the halo.
  static void index(const Exec& exec, StoreOf<Exec>& store);

  /// Reserves in steps that keep the cost of growing in proportion.
  static void make_room(const Exec& exec, StoreOf<Exec>& store, int64_t more_blocks);

  /// Makes `count` more blocks, all background, whose keys are in their slots already.
  static void append(const Exec& exec, StoreOf<Exec>& store, int64_t count);

  static Numbering numbering(const Exec& exec, StoreOf<Exec>& store);

  /// A second array for a property, to be swapped with the first, whose halo it has. Points at slot
  /// 0.
  static char* spare_values(const Exec& exec, StoreOf<Exec>& store, int property);
};

/// A back end that works in this memory, for when the caller's does not.
template <class Memory, class Exec> auto worker_in(const Exec& exec) {
  if constexpr (std::is_same_v<Memory, typename Exec::memory_space>) {
    return exec;
  } else {
    return std::conditional_t<std::is_same_v<Memory, Kokkos::HostSpace>, FastestHost,
                              EnabledSpaces::Fastest>();
  }
}

template <class To, class Exec, class From>
Store<To> copy_of(const Exec& exec, const Store<From>& source) {
  const auto worker = worker_in<To>(exec);
  using Own = Slots<std::remove_const_t<decltype(worker)>>;
  Store<To> copy = Own::create(worker, source.schema, source.block_count);
  copy_blocks(exec, source.schema, source.block_count, copy.pool, source.pool);
  exec.fence();
  copy.block_count = source.block_count;
  Own::index(worker, copy);
  worker.fence();
  return copy;
}

template <class Exec> struct Removal {
  /// An uninitialised word for each word of the masks.
  static uint32_t* marks(const Exec& exec, StoreOf<Exec>& store);
  static void erase_marked(const Exec& exec, StoreOf<Exec>& store, const uint32_t* marks);

  /// What `free_empty` needs for `count` candidates, so that it cannot fail once cells have
  /// changed.
  static int* scratch(const Exec& exec, StoreOf<Exec>& store, int64_t count);

  /// Frees the empty blocks among the touched ones, or among all if `touched` is null.
  static void free_empty(const Exec& exec, StoreOf<Exec>& store, const Touched* touched,
                         int64_t count, int* scratch);
};

/// What the log holds.
struct Tally {
  int64_t edits = 0; ///< also those that found no room
  int64_t runs = 0;
  uint64_t varying_bits = 0;
  uint64_t findings = 0;
  uint32_t stripes = 0;   ///< that may be in use
  uint32_t most_runs = 0; ///< in one stripe
};

template <class Exec> struct Staging {
  /// The log must be empty.
  static void resize(const Exec& exec, StoreOf<Exec>& store, int64_t edits);
  static Tally tally(const Exec& exec, const StoreOf<Exec>& store);
  static void discard(const Exec& exec, StoreOf<Exec>& store);
};

template <class Exec> struct Flushing {
  using Merge = std::function<void(const Touched* touched, int64_t count)>;

  /// Groups the edits by block, orders those that compete if `needs_order`, makes the new blocks,
  /// calls `merge`, and frees the blocks that it emptied. All that can fail comes before `merge`.
  static void flush(const Exec& exec, StoreOf<Exec>& store, const Tally& tally, bool needs_order,
                    const Merge& merge);
};

/// The operations of a grid.
template <class Exec> struct Topology {
  /// For each block, the slots of the blocks around it, x fastest.
  static const int* neighbours(const Exec& exec, StoreOf<Exec>& store);
  static void dilate(const Exec& exec, StoreOf<Exec>& store, Reach reach);

  /// Masks of the active cells that have a neighbour which is not, or that lie in a region.
  static const uint32_t* boundary(const Exec& exec, StoreOf<Exec>& store, Reach reach);
  static const uint32_t* inside(const Exec& exec, StoreOf<Exec>& store, const Region& region);

  /// The smallest region that holds every active cell.
  static Region bounds(const Exec& exec, const StoreOf<Exec>& store);
};

/// Cells in the form that files and messages share.
struct PackedCells {
  Lattice lattice;
  int64_t block_count;
  const uint64_t* keys;
  Numbering numbering;
  std::vector<const char*> values;
};

template <class Exec> struct Packing {
  using Buffer = Kokkos::View<uint8_t*, typename Exec::memory_space>;

  /// Writes the cells of `selection`, a part of the masks, to the start of `buffer`, which it
  /// replaces if it is too small. Returns the size.
  static std::size_t pack(const Exec& exec, StoreOf<Exec>& store, const uint32_t* selection,
                          Buffer& buffer);

  /// Checks a message for this store, whose block edge may differ.
  static PackedCells open(const char* function, const Exec& exec, StoreOf<Exec>& store,
                          const uint8_t* bytes, std::size_t size);

  static void save(const Exec& exec, StoreOf<Exec>& store, const std::string& path);
  static void load(const Exec& exec, StoreOf<Exec>& store, const std::string& path);
  static void write_vtk(const Exec& exec, StoreOf<Exec>& store, const std::string& path,
                        const VtkOptions& options);
};

} // namespace blockwise::detail::sparse
