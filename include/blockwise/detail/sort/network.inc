// Sorting networks over registers and over memory. Included once for scalar items, and once for
// each instruction set, where an item is a vector with one key from each of several lists.

template <class Table, class Order, class Item, int... Index>
BLOCKWISE_INLINE void exchange_pairs(const Order& order, Item* items, int count,
                                     std::integer_sequence<int, Index...> /*indices*/) {
  (order.exchange(items[Table::template low<Index>], items[Table::template high<Index>],
                  Table::template high<Index> < count),
   ...);
}

/// The first `count` items are present.
template <Network Kind, class Order, class Item, int Size>
BLOCKWISE_INLINE void run_network(const Order& order, Item (&items)[Size], int count) {
  using Table = PairsOf<Kind, Size>;
  exchange_pairs<Table>(order, items, count, typename Table::Indices());
}

/// The first log2(Size) steps of a bitonic merge, on every `span` items, in one pass over memory.
template <int Size, class Team, class Order, class Store, class Index>
BLOCKWISE_INLINE void merge_steps(const Team& team, const Order& order, const Store& store,
                                  Index size, Index span, bool mirrored) {
  const Index stride = span / Size;
  for (Index job = team.rank();; job += team.size()) {
    const Index offset = job & (stride - 1);
    const Index lower = (job - offset) * Size + offset;
    if (lower >= size) {
      return;
    }
    const Index upper = mirrored ? lower ^ (stride - 1) : lower;
    const auto position = [&](int i) { return (i < Size / 2 ? lower : upper) + i * stride; };
    const auto merge = [&](int count) __attribute__((always_inline)) {
      typename Order::Item items[Size];
      BLOCKWISE_ALWAYS_UNROLL
      for (int i = 0; i < Size; ++i) {
        items[i] = i < count ? store.get(position(i)) : Order::filler_item(store, lower);
      }
      if (mirrored) {
        run_network<Network::merge>(order, items, count);
      } else {
        run_network<Network::clean>(order, items, count);
      }
      BLOCKWISE_ALWAYS_UNROLL
      for (int i = 0; i < Size; ++i) {
        if (i < count) {
          store.set(position(i), items[i]);
        }
      }
    };
    if (position(Size - 1) < size) {
      merge(Size);
    } else {
      int count = 0;
      BLOCKWISE_ALWAYS_UNROLL
      for (int i = 0; i < Size - 1; ++i) {
        count += int(position(i) < size);
      }
      merge(count);
    }
  }
}

/// Merges sorted tiles, whose length is a power of two. This does the steps between tiles;
/// `clean_tiles()` does those within them.
template <int MostAtOnce, class Team, class Order, class Store, class Index, class CleanTiles>
BLOCKWISE_INLINE void merge_tiles(const Team& team, const Order& order, const Store& store,
                                  Index size, Index tile, const CleanTiles& clean_tiles) {
  for (Index run = tile; run < size; run *= 2) {
    for (Index span = 2 * run; span > tile;) {
      team.barrier();
      const bool mirrored = span > run;
      if (MostAtOnce >= 8 && span >= 8 * tile) {
        merge_steps<8>(team, order, store, size, span, mirrored);
        span /= 8;
      } else if (MostAtOnce >= 4 && span >= 4 * tile) {
        merge_steps<4>(team, order, store, size, span, mirrored);
        span /= 4;
      } else {
        merge_steps<2>(team, order, store, size, span, mirrored);
        span /= 2;
      }
    }
    team.barrier();
    clean_tiles();
  }
}
