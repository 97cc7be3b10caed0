// A stencil on a CPU. Each block is copied into padded arrays, on which the compiler can vectorise
// the user's code.
#pragma once

#include <blockwise/detail/backend/memory_hints.hpp>
#include <blockwise/detail/sparse/loops.hpp>
#include <blockwise/neighbourhood.hpp>

namespace blockwise::detail::sparse {

template <std::size_t Bytes>
using WordOfSize = std::conditional_t<Bytes % 8 == 0, uint64_t,
                                      std::conditional_t<Bytes % 4 == 0, uint32_t, std::uint16_t>>;

template <class Blocks, class Stencil, int... P> struct HostStencil {
  using Own = Place<Blocks>;
  using Values = typename Blocks::Values;
  using Copy = Padded<Blocks>;
  static constexpr int length = min(Own::edge, 32);

  /// Larger copies might not fit on a thread's stack.
  static constexpr bool pads = Copy::size * Values::bytes_per_cell <= 1 << 19;

  Blocks blocks;
  Values results;
  const int* neighbours;
  Stencil stencil;
  int64_t block_count;

  /// After a block that read only a star, the next copies no more than that, which is half. Any
  /// other step then still reads the right cell, only slowly.
  template <class Exec> void launch(const char* label, const Exec& exec) const {
    constexpr int batch = max(8192 / Blocks::block_size, 4);
    for_each(label, exec, ceil_div(block_count, batch), [this](int64_t index) {
      bool star = false;
      for (auto slot = int(index * batch); slot < min((index + 1) * batch, block_count); ++slot) {
        star = !get_bit(star ? run_block<pads>(slot) : run_block<false>(slot), Reads::beyond_star);
      }
    });
  }

private:
  /// Returns the bits of its `Reads`.
  template <bool Star> __attribute__((noinline, flatten)) uint32_t run_block(int slot) const {
    if constexpr (pads) {
      return pad_from<Star, 0>(slot);
    } else {
      return run_cells<Star>(slot, {}, nullptr);
    }
  }

  /// Each array is a variable of its own and is filled word by word, so that the compiler drops
  /// those that the stencil never reads.
  template <bool Star, int Next, class... Done> uint32_t pad_from(int slot, Done*... done) const {
    if constexpr (Next < Values::count) {
      using T = typename Blocks::template Type<Next>;
      using Piece = WordOfSize<2 * sizeof(T)>;
      constexpr int per_pair = 2 * sizeof(T) / sizeof(Piece);
      alignas(64) Piece pieces[Copy::size / 2 * per_pair];
      const T* values = blocks.values.template of<Next>();
      Copy::template for_each_stretch<Star>(
          neighbours, slot, [&](int64_t pair, int64_t cell, auto count) {
            for (int i = 0; i < count / 2 * per_pair; ++i) {
              pieces[pair * per_pair + i] = value_from<Piece>(values + cell, i);
            }
          });
      return pad_from<Star, Next + 1>(slot, done..., +pieces);
    } else {
      std::uint16_t pairs[Copy::size / 2];
      Copy::template for_each_stretch<Star>(
          neighbours, slot, [&](int64_t pair, int64_t cell, auto count) {
            for (int first = 0; first < count; first += length) {
              const uint32_t bits = blocks.masks[(cell + first) >> 5] >> ((cell + first) & 31);
              for (int i = 0; i < min(int(count), length); i += 2) {
                pairs[pair + (first + i) / 2] = (bits >> i & 3) * 0x81 & 0x101; // a bit to a byte
              }
            }
          });
      return run_cells<Star>(slot, {{done...}}, reinterpret_cast<const uint8_t*>(pairs));
    }
  }

  /// As a rule blocks follow each other along x, so that only the ends of their rows are new;
  /// or the middle, of a row that is copied without them.
  template <bool Star, int... Any>
  void fetch_ahead(int slot, uint32_t reads,
                   std::integer_sequence<int, Any...> /*properties*/) const {
    Copy::template for_each_row<Star>(
        neighbours, int(min<int64_t>(slot + 2, block_count - 1)),
        [&](int64_t /*row*/, int64_t /*before*/, int64_t middle, int64_t after, bool with_ends) {
          ((get_bit(reads, Reads::bit_of(Any))
                ? fetch_early(blocks.values.template of<Any>() + (with_ends ? after : middle))
                : void()),
           ...);
        });
  }

  template <int Property>
  using LineOf = Line<Property, typename Blocks::template Type<Property>, length>;
  struct Lines : LineOf<P>... {};

  template <bool Star>
  uint32_t run_cells(int slot, const Values& padded, const uint8_t* padded_active) const {
    uint32_t reads = 0;
    for (int first = 0; first < Blocks::block_size; first += length) {
      const int64_t start = Blocks::cell_in(slot, first);
      const Triple row = Own::within_block(first);
      const auto run = [&](int i, auto&... values) {
        call_stencil(
            stencil,
            SparseNeighbourhood<Blocks>({blocks, neighbours, slot, {row.x + i, row.y, row.z}},
                                        {reads}, padded, padded_active, Star),
            values...);
      };
      (fetch_early(results.template of<P>() +
                   min(start + Blocks::block_size, block_count * Blocks::block_size - 1)),
       ...);
      const auto whole = uint32_t(low_bits<uint64_t>(length));
      const uint32_t active = blocks.masks[start >> 5] >> (start & 31) & whole;
      if (active == whole) {
        Lines out;
        BLOCKWISE_VECTOR_LOOP
        for (int i = 0; i < length; ++i) {
          ((out.LineOf<P>::at[i] = blocks.values.template of<P>()[start + i]), ...);
          run(i, out.LineOf<P>::at[i]...);
        }
        (store_line<P>(start, out.LineOf<P>::at), ...);
      } else {
        (store_line<P>(start, blocks.values.template of<P>() + start), ...);
        for (uint32_t left = active; left != 0; left &= left - 1) {
          const int i = trailing_zeros(left);
          run(i, results.template of<P>()[start + i]...);
        }
      }
    }
    fetch_ahead<Star>(slot, reads, std::make_integer_sequence<int, Values::count>());
    return reads;
  }

  template <int Property, class T> void store_line(int64_t start, const T* values) const {
    __builtin_memcpy(results.template of<Property>() + start, values, length * sizeof(T));
  }
};

} // namespace blockwise::detail::sparse
