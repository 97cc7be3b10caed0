// Other libraries that do these jobs, behind one interface. A peer that is not installed has a name
// and no functions.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace bench {

/// A contiguous field in C order, in the memory that the peer works on.
struct PeerField {
  void* data;
  std::vector<std::size_t> extents;
  int value_bytes;

  /// Counted from the fastest axis; 1 beyond the rank.
  [[nodiscard]] std::size_t extent(std::size_t i) const {
    return i < extents.size() ? extents[extents.size() - 1 - i] : 1;
  }
  [[nodiscard]] std::size_t size() const { return extent(0) * extent(1) * extent(2); }
};

struct PeerCodec {
  std::string name;
  bool bounded = true; ///< otherwise `setting` has to be searched for
  /// Returns the stream's size, and keeps the stream for `decompress`.
  std::function<std::size_t(double setting)> compress{};
  std::function<void(void* output)> decompress{};
};

PeerCodec cvxcompress(const PeerField& field, int threads);
PeerCodec zfp(const PeerField& field);
PeerCodec sz3(const PeerField& field);
PeerCodec sperr(const PeerField& field);
/// One for each of its modes.
std::vector<PeerCodec> cuszp(const PeerField& field);

/// Transforms a batch of cubes in place, and waits.
using PeerWavelet = std::function<void(float* cubes, int edge, std::int64_t count, bool inverse)>;
PeerWavelet cvxcompress_wavelet();
PeerWavelet cuda_compress_wavelet();

} // namespace bench
