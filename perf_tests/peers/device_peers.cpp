#include "peers/peers.hpp"

#include <Kokkos_Core.hpp>

#include <memory>

#if defined(HAVE_CUSZP)
#include <cuSZp.h>
#endif
#if defined(HAVE_CUDA_COMPRESS)
#include <wavelet_slow.h>

#include <wavelet_slow.cuh>
#endif

namespace bench {

std::vector<PeerCodec> cuszp([[maybe_unused]] const PeerField& field) {
#if defined(HAVE_CUSZP)
  struct Kept {
    Kokkos::View<unsigned char*, Kokkos::CudaSpace> bytes;
    std::size_t size;
    float bound;
  };
  const uint3 extents{unsigned(field.extent(0)), unsigned(field.extent(1)),
                      unsigned(field.extent(2))};
  const cuszp_type_t type = field.value_bytes == 4 ? CUSZP_TYPE_FLOAT : CUSZP_TYPE_DOUBLE;
  std::vector<PeerCodec> peers;
  for (const cuszp_dim_t rank : {CUSZP_DIM_1D, CUSZP_DIM_2D, CUSZP_DIM_3D}) {
    if (std::size_t(rank) > field.extents.size()) {
      break;
    }
    for (const auto& [mode, name] : {std::pair(CUSZP_MODE_FIXED, "fixed"),
                                     {CUSZP_MODE_PLAIN, "plain"},
                                     {CUSZP_MODE_OUTLIER, "outlier"}}) {
      const auto kept = std::make_shared<Kept>(
          Kept{decltype(Kept::bytes)("cuSZp", field.size() * field.value_bytes + (1 << 20)), 0, 0});
      peers.push_back({"cuSZp " + std::to_string(rank) + "-D " + name, true,
                       [=, mode = mode](double bound) {
                         kept->bound = float(bound);
                         cuSZp_compress(field.data, kept->bytes.data(), field.size(), &kept->size,
                                        kept->bound, rank, extents, type, mode);
                         Kokkos::fence();
                         return kept->size;
                       },
                       [=, mode = mode](void* output) {
                         cuSZp_decompress(output, kept->bytes.data(), field.size(), kept->size,
                                          kept->bound, rank, extents, type, mode);
                         Kokkos::fence();
                       }});
    }
  }
  return peers;
#else
  return {{"cuSZp"}};
#endif
}

PeerWavelet cuda_compress_wavelet() {
#if defined(HAVE_CUDA_COMPRESS)
  return [](float* cubes, int edge, std::int64_t count, bool inverse) {
    const auto best = edge == 8 ? WL79_8x8x8 : OPT7WL79_32x32x32;
    (inverse ? wl79_h<1> : wl79_h<0>)(best, cubes, int(count), 1, 1);
    Kokkos::fence();
  };
#else
  return {};
#endif
}

} // namespace bench
