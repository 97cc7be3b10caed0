// What kernels see of the blocks of a map.
//
// Blocks lie in slots 0 to count - 1. A cell that is not active holds its background, and slot -1
// is a block of such cells, so a read needs neither the mask nor a branch.
#pragma once

#include <blockwise/bit_flags.hpp>
#include <blockwise/detail/sparse/table.hpp>

#include <tuple>

namespace blockwise::detail::sparse {

/// Lets the parts that build on a grid reach into it.
struct Access;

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
  /// The same, but it spares a table with a box the key.
  [[nodiscard]] BLOCKWISE_INLINE int64_t find(const Index& index) const {
    if (table.has_box()) {
      return cell_in(table.slot_at<Indexing::dim>(Indexing::block_of(index)),
                     Indexing::address_of(index).offset);
    }
    const Address address = Indexing::address_of(index);
    return cell_in(address.valid ? table.search(address.key) : absent, address.offset);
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
