// Moves values whose type is known only by its size.
#pragma once

#include <blockwise/detail/backend/either_side.hpp>
#include <blockwise/detail/sparse/loops.hpp>
#include <blockwise/detail/sparse/store.hpp>

namespace blockwise::detail::sparse {

struct alignas(16) Chunk {
  uint64_t halves[2];
};

struct Move {
  int64_t to;
  int64_t from;
};

/// Copies a value from one array to another. It has `Count` words, or if that is zero, `count`.
template <class Word, int Count> struct ValueCopy {
  int count;

  BLOCKWISE_INLINE void operator()(void* target, int64_t to, const void* source,
                                   int64_t from) const {
    using Alias __attribute__((may_alias)) = Word;
    const int words = Count > 0 ? Count : count;
    for (int i = 0; i < words; ++i) {
      static_cast<Alias*>(target)[to * words + i] =
          static_cast<const Alias*>(source)[from * words + i];
    }
  }
};

/// Calls `use(copy)` with the ValueCopy for values of this size, on the host or in a kernel.
BLOCKWISE_EITHER_SIDE
template <class Use> BLOCKWISE_INLINE void with_value_copy(int bytes, const Use& use) {
  if (bytes == 4) {
    use(ValueCopy<uint32_t, 1>{1});
  } else if (bytes == 8) {
    use(ValueCopy<uint64_t, 1>{1});
  } else if (bytes % 4 == 0) {
    use(ValueCopy<uint32_t, 0>{bytes / 4});
  } else {
    use(ValueCopy<uint8_t, 0>{bytes});
  }
}

template <class Copy, class Route> struct CellCopy {
  void* target;
  const void* source;
  Copy copy;
  Route route;

  template <class... Number>
  BLOCKWISE_INLINE void operator()(int64_t cell, Number... number) const {
    const Move move = route(cell, number...);
    copy(target, move.to, source, move.from);
  }
};

/// Calls `launch(kernel)`, whose kernel copies the value of a cell between the places `route` says.
template <class Route, class Launch>
void copy_cells(const Property& property, void* target, const void* source, const Route& route,
                const Launch& launch) {
  with_value_copy(property.bytes(), [&](auto copy) {
    launch(CellCopy<decltype(copy), Route>{target, source, copy, route});
  });
}

template <class Route> struct BlockCopy {
  Chunk* chunks;
  int per_block;
  Route route;

  BLOCKWISE_INLINE void operator()(int64_t i, Share share) const {
    const Move move = route(i);
    for (int chunk = share.first; chunk < share.end; chunk += share.step) {
      store_whole(chunks + move.to * per_block + chunk,
                  load_whole(chunks + move.from * per_block + chunk));
    }
  }
};

/// Copies the values of `count` blocks, each between the slots `route(i)`.
template <class Exec, class Route>
void copy_values(const char* label, const Exec& exec, const StoreOf<Exec>& store, int64_t count,
                 const Route& route) {
  for (int property = 0; property < store.schema.property_count(); ++property) {
    const auto per_block = int(store.schema.block_bytes(property) / sizeof(Chunk));
    for_each_part(
        label, exec, count, per_block,
        BlockCopy<Route>{reinterpret_cast<Chunk*>(store.values(property)), per_block, route});
  }
}

BLOCKWISE_INLINE bool is_empty(const uint32_t* masks, int words, int64_t slot) {
  for (int word = 0; word < words; ++word) {
    if (masks[slot * words + word] != 0) {
      return false;
    }
  }
  return true;
}

} // namespace blockwise::detail::sparse
