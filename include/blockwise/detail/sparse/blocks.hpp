// What kernels see of the blocks of a map.
//
// Blocks lie in slots 0 to count - 1. A cell that is not active holds its background, and slot -1
// is a block of such cells, so a read needs neither the mask nor a branch.
#pragma once

#include <blockwise/bit_flags.hpp>
#include <blockwise/detail/backend/memory_hints.hpp>
#include <blockwise/detail/sparse/lattice.hpp>

#include <tuple>

namespace blockwise::detail::sparse {

inline constexpr int absent = -1;

/// Lets the parts that build on a grid reach into it.
struct Access;

/// From key to slot, by linear probing. An entry holds the slot plus one in its low bits and part
/// of the key's hash in the rest, so that a probe seldom reads the wrong key.
struct Table {
  uint32_t* entries;
  uint64_t* keys; ///< by slot
  uint32_t size;
  uint32_t slot_bits;

  static constexpr uint32_t vacant = 0;

  struct Probe {
    uint32_t place;
    uint32_t tag;
  };

  [[nodiscard]] BLOCKWISE_INLINE Probe probe_for(uint64_t key) const {
    uint64_t hash = (key ^ key >> 31) * 0x9E3779B97F4A7C15U;
    hash = (hash ^ hash >> 32) * 0xD6E8FEB86659FD93U;
    return {uint32_t((hash >> 32) * size >> 32), uint32_t(hash) & ~slot_bits};
  }
  [[nodiscard]] BLOCKWISE_INLINE uint32_t after(uint32_t place) const {
    return place + 1 == size ? 0 : place + 1;
  }
  [[nodiscard]] BLOCKWISE_INLINE int slot_in(uint32_t entry) const {
    return int(entry & slot_bits) - 1;
  }

  [[nodiscard]] BLOCKWISE_INLINE int find(uint64_t key) const {
    for (Probe probe = probe_for(key);; probe.place = after(probe.place)) {
      // The threads of a GPU leave this loop together, and then all wait for a key just once.
      uint32_t entry = entries[probe.place];
      while (entry != vacant && (entry & ~slot_bits) != probe.tag) {
        probe.place = after(probe.place);
        entry = entries[probe.place];
      }
      const int slot = slot_in(entry);
      if (entry == vacant || (slot != absent && keys[slot] == key)) {
        return slot;
      }
    }
  }

  BLOCKWISE_INLINE void fetch_entry(uint64_t key) const {
    fetch_early(entries + probe_for(key).place);
  }

  [[nodiscard]] BLOCKWISE_INLINE int find(const Address& address) const {
    return address.valid ? find(address.key) : absent;
  }
};

/// Whether the cell with this number, `slot * block size + offset`, is active.
BLOCKWISE_INLINE bool is_active(const uint32_t* masks, int64_t cell) {
  return get_bit(masks[cell >> 5], int(cell & 31));
}

/// Counts the active cells before a cell.
struct Numbering {
  const uint32_t* masks;
  const int64_t* before_word;
  int64_t count; ///< of all

  BLOCKWISE_INLINE int64_t operator()(int64_t cell) const {
    return before_word[cell >> 5] + count_ones(masks[cell >> 5] & low_bits(int(cell & 31)));
  }
};

/// An array for each property.
template <class... Types> struct Columns {
  static constexpr int count = sizeof...(Types);
  static constexpr std::size_t bytes_per_cell = (sizeof(Types) + ...);
  template <int P> using Type = std::tuple_element_t<P, std::tuple<Types...>>;

  void* at[count];

  template <int P> [[nodiscard]] BLOCKWISE_INLINE Type<P>* of() const {
    return static_cast<Type<P>*>(at[P]);
  }
};

template <class IndexingType, class... Types> struct Blocks {
  using Indexing = IndexingType;
  using Index = typename Indexing::Index;
  using Values = Columns<Types...>;
  template <int P> using Type = typename Values::template Type<P>;
  static constexpr int block_size = Indexing::block_size;

  Table table;
  uint32_t* masks;
  Values values;

  BLOCKWISE_INLINE static int64_t cell_in(int slot, int offset) {
    return int64_t(slot) * block_size + offset;
  }
  [[nodiscard]] BLOCKWISE_INLINE int64_t find(const Address& address) const {
    return cell_in(table.find(address), address.offset);
  }
  template <int P> [[nodiscard]] BLOCKWISE_INLINE Type<P>* if_active(int64_t cell) const {
    return is_active(masks, cell) ? values.template of<P>() + cell : nullptr;
  }
  [[nodiscard]] BLOCKWISE_INLINE Index index_of(int64_t cell) const {
    return Indexing::index_at(table.keys[cell >> Indexing::block_bits],
                              int(cell & (block_size - 1)));
  }
};

} // namespace blockwise::detail::sparse
