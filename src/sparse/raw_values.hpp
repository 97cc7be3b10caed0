// Moves values whose type is known only by its size.
#pragma once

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

/// `Count` words to a value, or if that is zero, `count`.
template <class Word, int Count, class Route> struct CellCopy {
  void* target;
  const void* source;
  int count;
  Route route;

  template <class... Number>
  BLOCKWISE_INLINE void operator()(int64_t cell, Number... number) const {
    using Alias __attribute__((may_alias)) = Word;
    const Move move = route(cell, number...);
    const int words = Count > 0 ? Count : count;
    for (int i = 0; i < words; ++i) {
      static_cast<Alias*>(target)[move.to * words + i] =
          static_cast<const Alias*>(source)[move.from * words + i];
    }
  }
};

/// Calls `launch(kernel)`, whose kernel copies the value of a cell between the places `route` says.
template <class Route, class Launch>
void copy_cells(const Property& property, void* target, const void* source, const Route& route,
                const Launch& launch) {
  const int bytes = property.bytes();
  if (bytes == 4) {
    launch(CellCopy<uint32_t, 1, Route>{target, source, 1, route});
  } else if (bytes == 8) {
    launch(CellCopy<uint64_t, 1, Route>{target, source, 1, route});
  } else if (bytes % 4 == 0) {
    launch(CellCopy<uint32_t, 0, Route>{target, source, bytes / 4, route});
  } else {
    launch(CellCopy<uint8_t, 0, Route>{target, source, bytes, route});
  }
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
