/// What kernels use of a `BlockMap` or `SparseGrid`. Name them through the map: `Map::Reader`.
///
/// All are small and trivially copyable. `P` is the position of a property, 0 unless given. An
/// index is a cell's 64-bit number in a map, and its `Coord` in a grid.
#pragma once

#include <blockwise/detail/sparse/blocks.hpp>
#include <blockwise/detail/sparse/edit_log.hpp>

#include <Kokkos_Core.hpp>

namespace blockwise {
namespace detail::sparse {
struct BlockInserts;
}

/// Reads the cells as of the last flush.
template <class Blocks> class SparseReader {
public:
  using Index = typename Blocks::Index;

  SparseReader() = default;
  BLOCKWISE_INLINE explicit SparseReader(const Blocks& blocks) : m_blocks(blocks) {}

  /// The background, if the cell is absent.
  template <int P = 0>
  [[nodiscard]] BLOCKWISE_INLINE typename Blocks::template Type<P> get(const Index& index) const {
    return m_blocks.values.template of<P>()[cell_of(index)];
  }
  [[nodiscard]] BLOCKWISE_INLINE bool contains(const Index& index) const {
    return detail::sparse::is_active(m_blocks.masks, cell_of(index));
  }

protected:
  [[nodiscard]] BLOCKWISE_INLINE std::int64_t cell_of(const Index& index) const {
    return m_blocks.find(index);
  }

  Blocks m_blocks;
};

/// Changes existing cells in place, at once. Threads that share a cell need Kokkos's atomics.
template <class Blocks> class SparseUpdater : public SparseReader<Blocks> {
public:
  using SparseReader<Blocks>::SparseReader;

  /// Null if the cell is absent.
  template <int P = 0>
  [[nodiscard]] BLOCKWISE_INLINE typename Blocks::template Type<P>*
  find(const typename Blocks::Index& index) const {
    return this->m_blocks.template if_active<P>(this->cell_of(index));
  }
};

/// An active cell, in a loop over them.
template <class Blocks> class SparseCell {
public:
  BLOCKWISE_INLINE SparseCell(const Blocks& blocks, std::int64_t cell)
      : m_blocks(blocks), m_cell(cell) {}

  [[nodiscard]] BLOCKWISE_INLINE typename Blocks::Index index() const {
    return m_blocks.index_of(m_cell);
  }
  template <int P = 0>
  [[nodiscard]] BLOCKWISE_INLINE typename Blocks::template Type<P>& get() const {
    return m_blocks.values.template of<P>()[m_cell];
  }

private:
  const Blocks& m_blocks;
  std::int64_t m_cell;
};

/// A block with at least one active cell, in a loop over them. Offsets run from 0 to `size - 1`.
template <class Blocks> class SparseBlock {
public:
  static constexpr int size = Blocks::block_size;

  BLOCKWISE_INLINE SparseBlock(const Blocks& blocks, int slot) : m_blocks(blocks), m_slot(slot) {}

  [[nodiscard]] BLOCKWISE_INLINE typename Blocks::Index index(int offset = 0) const {
    return m_blocks.index_of(cell_at(offset));
  }
  [[nodiscard]] BLOCKWISE_INLINE bool contains(int offset) const {
    return detail::sparse::is_active(m_blocks.masks, cell_at(offset));
  }
  template <int P = 0>
  [[nodiscard]] BLOCKWISE_INLINE typename Blocks::template Type<P> get(int offset) const {
    return m_blocks.values.template of<P>()[cell_at(offset)];
  }
  /// Null if the cell is absent.
  template <int P = 0>
  [[nodiscard]] BLOCKWISE_INLINE typename Blocks::template Type<P>* find(int offset) const {
    return m_blocks.template if_active<P>(cell_at(offset));
  }

private:
  [[nodiscard]] BLOCKWISE_INLINE std::int64_t cell_at(int offset) const {
    return Blocks::cell_in(m_slot, offset);
  }

  const Blocks& m_blocks;
  int m_slot;
};

/// Stages inserts and erasures, which nobody sees before the flush. Each counts as one edit.
template <class Indexing, class... Types> class SparseEditor {
  using Values = detail::sparse::Columns<Types...>;

public:
  using Index = typename Indexing::Index;
  template <int P> using Type = typename Values::template Type<P>;

  /// A cell that may be edited, active or not.
  class Cell {
  public:
    BLOCKWISE_INLINE Cell(const SparseEditor& editor, const detail::sparse::Address& address)
        : m_editor(editor), m_address(address) {}

    [[nodiscard]] BLOCKWISE_INLINE Index index() const {
      return Indexing::index_at(m_address.key, m_address.offset);
    }
    [[nodiscard]] BLOCKWISE_INLINE int offset() const { return m_address.offset; }

    BLOCKWISE_INLINE void insert(const Types&... values) const {
      if constexpr (sizeof...(Types) == 1) {
        insert<0>(values...);
      } else {
        m_editor.log().append(m_address, detail::sparse::insert_all, {}, [&](std::uint32_t at) {
          int property = 0;
          ((static_cast<Types*>(m_editor.m_directory->staged.at[property++])[at] = values), ...);
        });
      }
    }

    template <int P> BLOCKWISE_INLINE void insert(const Type<P>& value) const {
      m_editor.log().append(m_address, sizeof...(Types) == 1 ? detail::sparse::insert_all : P,
                            detail::sparse::ShortValue::of(value), [&](std::uint32_t at) {
                              m_editor.m_directory->staged.template of<P>()[at] = value;
                            });
    }

    BLOCKWISE_INLINE void erase() const {
      m_editor.log().append(m_address, detail::sparse::erase_cell, {true, 0},
                            [](std::uint32_t /*at*/) {});
    }

  private:
    const SparseEditor& m_editor;
    detail::sparse::Address m_address;
  };

  SparseEditor() = default;
  explicit SparseEditor(const void* directory)
      : m_directory(static_cast<const Directory*>(directory)) {}

  /// Gives the cell all its properties.
  BLOCKWISE_INLINE void insert(const Index& index, const Types&... values) const {
    cell(index).insert(values...);
  }
  template <int P> BLOCKWISE_INLINE void insert(const Index& index, const Type<P>& value) const {
    cell(index).template insert<P>(value);
  }
  BLOCKWISE_INLINE void erase(const Index& index) const { cell(index).erase(); }

  /// The team calls `fill(cell)` once for each `Cell` of the block that holds `index`. All its
  /// threads call with the same arguments. There is no barrier.
  template <class Member, class Fill>
  BLOCKWISE_INLINE void fill_block(const Member& member, const Index& index,
                                   const Fill& fill) const {
    const detail::sparse::Address block = Indexing::address_of(index);
    Kokkos::parallel_for(Kokkos::TeamVectorRange(member, int(Indexing::block_size)),
                         [&](int offset) {
                           Cell own(*this, {block.key, offset, block.valid});
                           fill(own);
                         });
  }

private:
  friend struct detail::sparse::BlockInserts;

  /// A GPU loads it once; a CPU would gain nothing from a copy.
#if defined(BLOCKWISE_DEVICE_PASS)
  BLOCKWISE_INLINE detail::sparse::EditLog log() const { return m_directory->log; }
#else
  [[nodiscard]] BLOCKWISE_INLINE const detail::sparse::EditLog& log() const {
    return m_directory->log;
  }
#endif

  [[nodiscard]] BLOCKWISE_INLINE Cell cell(const Index& index) const {
    return Cell(*this, Indexing::address_of(index));
  }

  /// The log moves when it grows, and this does not.
  struct Directory {
    detail::sparse::EditLog log;
    Values staged;
  };
  const Directory* m_directory = nullptr;
};

} // namespace blockwise
