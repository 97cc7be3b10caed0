// Hints to the host compiler and the CPU. None changes a result.
#pragma once

#include <cstdint>
#include <utility>

namespace blockwise::detail::host {

/// The same value, from which the compiler can move no computation out of a loop.
template <class T> inline __attribute__((always_inline)) T opaque(T value) {
  asm volatile("" : "+r"(value));
  return value;
}

template <class T, T Value> constexpr T opaque(std::integral_constant<T, Value> /*known*/) {
  return Value;
}

inline constexpr int cache_line = 64;

/// Brings a block of rows into cache a few lines at a time, between pieces of other work. Asked for
/// all at once, they would stall the core until most had arrived.
class Lookahead {
public:
  Lookahead() = default;

  /// The work in hand makes this many `sweeps` over a block of the same size, or a part of one
  /// if it skips cells.
  template <class T>
  Lookahead(const T* first, int64_t row_step, int64_t plane_step, int width, int rows, int planes,
            float sweeps)
      : m_plane(reinterpret_cast<const char*>(first)), m_next(m_plane),
        m_row_step(row_step * int(sizeof(T))), m_plane_step(plane_step * int(sizeof(T))),
        m_row_bytes(width * int(sizeof(T))), m_rows(rows), m_planes(planes),
        m_share(int(256 / sweeps)) {
    if (m_row_step == m_row_bytes) {
      m_row_bytes *= std::exchange(m_rows, 1);
    }
    m_row_end = m_next + m_row_bytes;
  }

  [[nodiscard]] bool done() const { return m_planes == 0; }

  /// Asks for the share that goes with work on `bytes` bytes.
  __attribute__((always_inline)) void advance(int bytes) {
    const int lines = bytes * m_share / (256 * cache_line) + 1;
    if (m_row_end - m_next > lines * cache_line) {
      const char* next = m_next;
      m_next += lines * cache_line;
      for (int line = 0; line < lines; ++line) {
        __builtin_prefetch(next + line * cache_line);
      }
    } else if (m_planes > 0) {
      advance_over_rows(lines);
    }
  }

private:
  void advance_over_rows(int lines) {
    const char* next = m_next;
    const char* end = m_row_end;
    for (; lines > 0; --lines) {
      __builtin_prefetch(next);
      next += cache_line;
      if (next >= end) {
        if (++m_row < m_rows) {
          end += m_row_step;
        } else if (--m_planes > 0) {
          m_row = 0;
          m_plane += m_plane_step;
          end = m_plane + m_row_bytes;
        } else {
          break;
        }
        next = end - m_row_bytes;
      }
    }
    m_next = next;
    m_row_end = end;
  }
  const char* m_plane = nullptr;
  const char* m_next = nullptr;
  const char* m_row_end = nullptr;
  int64_t m_row_step = 0;
  int64_t m_plane_step = 0;
  int m_row_bytes = 0;
  int m_rows = 0;
  int m_row = 0;
  int m_planes = 0;
  int m_share = 0; ///< in 256ths
};

} // namespace blockwise::detail::host
