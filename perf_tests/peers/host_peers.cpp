#include "peers/peers.hpp"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <memory>

#if defined(HAVE_CVXCOMPRESS)
#include <immintrin.h>
#include <omp.h>

#include <CvxCompress.hxx>
#include <Wavelet_Transform_Fast.hxx>
#endif
#if defined(HAVE_SPERR)
#include <SPERR_C_API.h>
#endif
#if defined(HAVE_SZ3)
#include <sz3c.h>
#endif
#if defined(HAVE_ZFP)
#include <zfp.h>
#endif

namespace bench {
namespace {

struct KeptStream {
  std::shared_ptr<void> bytes;
  std::size_t size = 0;

  void adopt(void* allocated) { bytes.reset(allocated, std::free); }
};

[[maybe_unused]] void deliver(void* allocated, const PeerField& field, void* output) {
  std::memcpy(output, allocated, field.size() * field.value_bytes);
  std::free(allocated);
}

} // namespace

PeerCodec cvxcompress([[maybe_unused]] const PeerField& field, [[maybe_unused]] int threads) {
  PeerCodec peer{"CvxCompress", false};
#if defined(HAVE_CVXCOMPRESS)
  // It takes only floats, so doubles are narrowed for it, and its ratio counts their full size.
  const bool narrows = field.value_bytes == 8;
  const auto floats = std::make_shared<std::vector<float>>(narrows ? field.size() : 0);
  const auto stream = std::make_shared<KeptStream>();
  stream->adopt(std::malloc(8 * field.size() + (4 << 20)));
  const int nx = int(field.extent(0));
  const int ny = int(field.extent(1));
  const int nz = int(field.extent(2));
  // It sets the thread count for the whole process, and Kokkos needs its own back.
  const int usual_threads = omp_get_max_threads();
  peer.compress = [=](double scale) {
    omp_set_num_threads(threads);
    std::copy_n(static_cast<double*>(field.data), floats->size(), floats->data());
    long size = 0;
    CvxCompress().Compress(float(scale), narrows ? floats->data() : static_cast<float*>(field.data),
                           nx, ny, nz, 32, 32, nz > 1 ? 32 : 1,
                           static_cast<unsigned*>(stream->bytes.get()), threads, size);
    omp_set_num_threads(usual_threads);
    return stream->size = std::size_t(size);
  };
  peer.decompress = [=](void* output) {
    CvxCompress().Decompress(narrows ? floats->data() : static_cast<float*>(output), nx, ny, nz,
                             static_cast<unsigned*>(stream->bytes.get()), threads,
                             long(stream->size));
    omp_set_num_threads(usual_threads);
    std::copy(floats->begin(), floats->end(), static_cast<double*>(output));
  };
#endif
  return peer;
}

PeerWavelet cvxcompress_wavelet() {
#if defined(HAVE_CVXCOMPRESS)
  return [](float* cubes, int edge, std::int64_t count, bool inverse) {
    __m256 spare[32 * 32];
    for (std::int64_t cube = 0; cube < count; ++cube) {
      auto* block = reinterpret_cast<__m256*>(cubes + cube * edge * edge * edge);
      (inverse ? Wavelet_Transform_Fast_Inverse : Wavelet_Transform_Fast_Forward)(block, spare,
                                                                                  edge, edge, edge);
    }
  };
#else
  return {};
#endif
}

PeerCodec zfp([[maybe_unused]] const PeerField& field) {
  PeerCodec peer{"zfp"};
#if defined(HAVE_ZFP)
  const auto buffer = std::make_shared<std::vector<std::uint64_t>>(2 * field.size() + 1024);
  const auto tolerance = std::make_shared<double>();
  const auto call = [=](void* data, bool compresses) {
    const zfp_type type = field.value_bytes == 4 ? zfp_type_float : zfp_type_double;
    zfp_field* array =
        field.extent(2) > 1
            ? zfp_field_3d(data, type, field.extent(0), field.extent(1), field.extent(2))
            : zfp_field_2d(data, type, field.extent(0), field.extent(1));
    bitstream* bits = stream_open(buffer->data(), buffer->size() * sizeof(std::uint64_t));
    zfp_stream* stream = zfp_stream_open(bits);
    zfp_stream_set_accuracy(stream, *tolerance);
    const std::size_t size =
        compresses ? zfp_compress(stream, array) : zfp_decompress(stream, array);
    zfp_stream_close(stream);
    stream_close(bits);
    zfp_field_free(array);
    return size;
  };
  peer.compress = [=](double bound) {
    *tolerance = bound;
    return call(field.data, true);
  };
  peer.decompress = [=](void* output) { call(output, false); };
#endif
  return peer;
}

PeerCodec sz3([[maybe_unused]] const PeerField& field) {
  PeerCodec peer{"SZ3"};
#if defined(HAVE_SZ3)
  const auto stream = std::make_shared<KeptStream>();
  const int type = field.value_bytes == 4 ? SZ_FLOAT : SZ_DOUBLE;
  const std::size_t nz = field.extents.size() == 3 ? field.extent(2) : 0;
  peer.compress = [=](double bound) {
    stream->adopt(SZ_compress_args(type, field.data, &stream->size, ABS, bound, 0, 0, 0, 0, nz,
                                   field.extent(1), field.extent(0)));
    return stream->size;
  };
  peer.decompress = [=](void* output) {
    deliver(SZ_decompress(type, static_cast<unsigned char*>(stream->bytes.get()), stream->size, 0,
                          0, nz, field.extent(1), field.extent(0)),
            field, output);
  };
#endif
  return peer;
}

PeerCodec sperr([[maybe_unused]] const PeerField& field) {
  PeerCodec peer{"SPERR"};
#if defined(HAVE_SPERR)
  const auto stream = std::make_shared<KeptStream>();
  const int is_float = int(field.value_bytes == 4);
  const std::size_t nx = field.extent(0);
  const std::size_t ny = field.extent(1);
  const std::size_t nz = field.extent(2);
  peer.compress = [=](double bound) {
    constexpr int pointwise_mode = 3;
    void* bytes = nullptr;
    nz > 1 ? C_API::sperr_comp_3d(field.data, is_float, nx, ny, nz, 256, 256, 256, pointwise_mode,
                                  bound, 1, &bytes, &stream->size)
           : C_API::sperr_comp_2d(field.data, is_float, nx, ny, pointwise_mode, bound, 0, &bytes,
                                  &stream->size);
    stream->adopt(bytes);
    return stream->size;
  };
  peer.decompress = [=](void* output) {
    void* values = nullptr;
    std::size_t extents[3];
    nz > 1 ? C_API::sperr_decomp_3d(stream->bytes.get(), stream->size, is_float, 1, extents,
                                    extents + 1, extents + 2, &values)
           : C_API::sperr_decomp_2d(stream->bytes.get(), stream->size, is_float, nx, ny, &values);
    deliver(values, field, output);
  };
#endif
  return peer;
}

} // namespace bench
