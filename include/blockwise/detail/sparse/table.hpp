// From a block's key to its slot.
#pragma once

#include <blockwise/detail/backend/memory_hints.hpp>
#include <blockwise/detail/sparse/lattice.hpp>

namespace blockwise::detail::sparse {

inline constexpr int absent = -1;

/// Numbers the blocks of a box, with x fastest. The last layer along each axis stands for all that
/// lies outside, and never holds a block.
struct BlockBox {
  Point lower;
  uint32_t extent[3];

  /// `Word` must hold the difference of any two coordinates.
  template <int Axes = 3, class Word = uint64_t>
  [[nodiscard]] BLOCKWISE_INLINE uint32_t number_of(const Point& block) const {
    uint32_t number = 0;
    BLOCKWISE_ALWAYS_UNROLL
    for (int axis = Axes - 1; axis >= 0; --axis) {
      const Word along = Word(block.at[axis]) - Word(lower.at[axis]);
      number = number * extent[axis] + uint32_t(min<Word>(along, extent[axis] - 1));
    }
    return number;
  }

  [[nodiscard]] BLOCKWISE_INLINE bool has_place_for(const Point& block, int axes) const {
    bool inside = true;
    BLOCKWISE_ALWAYS_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      inside &= axis >= axes || uint64_t(block.at[axis] - lower.at[axis]) < extent[axis] - 1;
    }
    return inside;
  }
};

/// An entry holds the slot plus one in its low bits.
///
/// If all blocks lie in a box that has no more blocks than the table has entries, a block's number
/// in that is its place. Otherwise places come from a hash and linear probing, and the rest of an
/// entry holds part of the hash, so that a probe seldom reads the wrong key.
struct Table {
  uint32_t* entries;
  uint64_t* keys; ///< by slot
  uint32_t size;
  uint32_t slot_bits;
  Lattice lattice{};
  BlockBox box{}; ///< empty if there is none

  static constexpr uint32_t vacant = 0;

  struct Probe {
    uint32_t place;
    uint32_t tag;
  };

  [[nodiscard]] BLOCKWISE_INLINE bool has_box() const { return box.extent[0] > 0; }

  [[nodiscard]] BLOCKWISE_INLINE Probe probe_for(uint64_t key) const {
    return has_box() ? Probe{box.number_of(lattice.block_at(key)), 0} : hashed(key);
  }
  [[nodiscard]] BLOCKWISE_INLINE uint32_t after(uint32_t place) const {
    return place + 1 == size ? 0 : place + 1;
  }
  [[nodiscard]] BLOCKWISE_INLINE int slot_in(uint32_t entry) const {
    return int(entry & slot_bits) - 1;
  }

  [[nodiscard]] BLOCKWISE_INLINE int find(uint64_t key) const {
    return has_box() ? slot_in(entries[probe_for(key).place]) : search(key);
  }
  [[nodiscard]] BLOCKWISE_INLINE int find(const Address& address) const {
    return address.valid ? find(address.key) : absent;
  }
  BLOCKWISE_INLINE void fetch_entry(uint64_t key) const {
    fetch_early(entries + probe_for(key).place);
  }

  /// With a box. Only a map without coordinates, of `Dim` 0, needs 64 bits.
  template <int Dim> [[nodiscard]] BLOCKWISE_INLINE int slot_at(const Point& block) const {
    return slot_in(
        entries[Dim == 0 ? box.number_of<1>(block) : box.number_of<Dim, uint32_t>(block)]);
  }

  /// Without one.
  [[nodiscard]] BLOCKWISE_INLINE int search(uint64_t key) const {
    for (Probe probe = hashed(key);; probe.place = after(probe.place)) {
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

private:
  [[nodiscard]] BLOCKWISE_INLINE Probe hashed(uint64_t key) const {
    uint64_t hash = (key ^ key >> 31) * 0x9E3779B97F4A7C15U;
    hash = (hash ^ hash >> 32) * 0xD6E8FEB86659FD93U;
    return {uint32_t((hash >> 32) * size >> 32), uint32_t(hash) & ~slot_bits};
  }
};

} // namespace blockwise::detail::sparse
