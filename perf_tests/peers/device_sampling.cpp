#include "peers/sampling.hpp"
#include "spaces.hpp"

#if defined(BLOCKWISE_ENABLE_CUDA)
#include <blockwise/detail/backend/device_memory.hpp>
#endif
#if defined(HAVE_CURAND)
#include <curand.h>
#include <curand_kernel.h>
#endif

#include <memory>

namespace bench {

#if defined(BLOCKWISE_ENABLE_CUDA)
using blockwise::detail::Packet;

template <InverseErf Function, class T> __device__ T cuda_inverse_erf(T x) {
  if constexpr (Function == InverseErf::erfinv) {
    return erfinv(x);
  } else if constexpr (Function == InverseErf::erfcinv) {
    return erfcinv(x);
  } else {
    return normcdfinv(x);
  }
}

template <InverseErf Function, class T> __global__ void invert_packets(ErfArrays<T> arrays) {
  const std::int64_t i = std::int64_t(blockIdx.x) * blockDim.x + threadIdx.x;
  if (i < arrays.size / Packet<T>::size) {
    Packet<T> packet = reinterpret_cast<const Packet<T>*>(arrays.arguments)[i];
    for (T& value : packet.values) {
      value = cuda_inverse_erf<Function>(value);
    }
    reinterpret_cast<Packet<T>*>(arrays.results)[i] = packet;
  }
}

template <InverseErf Function, class T> struct InvertCell {
  ErfArrays<T> arrays;

  __device__ void operator()(std::int64_t i) const {
    arrays.results[i] = cuda_inverse_erf<Function>(arrays.arguments[i]);
  }
};
#endif

#if defined(HAVE_CURAND)
template <class T> struct CurandDraws {
  T* samples;
  std::int64_t threads;
  int draws;

  __device__ void operator()(std::int64_t thread) const {
    curandStatePhilox4_32_10_t state;
    curand_init(1, thread, 0, &state);
    for (int i = 0; i < draws; i += Packet<T>::size) {
      Packet<T> packet;
      if constexpr (sizeof(T) == 4) {
        packet = blockwise::detail::bit_cast<Packet<T>>(curand_normal4(&state));
      } else {
        packet = blockwise::detail::bit_cast<Packet<T>>(curand_normal2_double(&state));
      }
      for (int j = 0; j < packet.size && i + j < draws; ++j) {
        samples[(i + j) * threads + thread] = packet.values[j];
      }
    }
  }
};
#endif

template <class T>
Contender CudaPeers<T>::inverse_erf([[maybe_unused]] const ErfArrays<T>& arrays) {
  Contender peer{"CUDA", {}};
#if defined(BLOCKWISE_ENABLE_CUDA)
  with_constant(arrays.function, [&](auto function) {
    peer.run = [=] {
      const auto teams = unsigned(blockwise::detail::ceil_div(arrays.size / Packet<T>::size, 256));
      invert_packets<decltype(function)::value><<<teams, 256>>>(arrays);
      require(cudaStreamSynchronize(nullptr) == cudaSuccess, "CUDA's kernel failed");
    };
  });
#endif
  return peer;
}

template <class T>
Contender CudaPeers<T>::inverse_erf_in_kokkos_loop([[maybe_unused]] const ErfArrays<T>& arrays) {
  Contender peer{"CUDA in a parallel_for", {}};
#if defined(BLOCKWISE_ENABLE_CUDA)
  with_constant(arrays.function, [&](auto function) {
    peer.run = [=, exec = Kokkos::Cuda()] {
      Kokkos::parallel_for(Range<Kokkos::Cuda>(exec, 0, arrays.size),
                           InvertCell<decltype(function)::value, T>{arrays});
      exec.fence();
    };
  });
#endif
  return peer;
}

template <class T>
Contender CudaPeers<T>::curand([[maybe_unused]] T* samples, [[maybe_unused]] std::int64_t size,
                               [[maybe_unused]] bool normal) {
  Contender peer{"cuRAND", {}};
#if defined(HAVE_CURAND)
  curandGenerator_t created = nullptr;
  require(curandCreateGenerator(&created, CURAND_RNG_PSEUDO_PHILOX4_32_10) == CURAND_STATUS_SUCCESS,
          "cuRAND made no generator");
  peer.run = [=, generator = std::shared_ptr<curandGenerator_st>(created, curandDestroyGenerator)] {
    curandStatus_t status;
    if constexpr (sizeof(T) == 4) {
      status = normal ? curandGenerateNormal(generator.get(), samples, size, 0, 1)
                      : curandGenerateUniform(generator.get(), samples, size);
    } else {
      status = normal ? curandGenerateNormalDouble(generator.get(), samples, size, 0, 1)
                      : curandGenerateUniformDouble(generator.get(), samples, size);
    }
    require(status == CURAND_STATUS_SUCCESS && cudaStreamSynchronize(nullptr) == cudaSuccess,
            "cuRAND failed");
  };
#endif
  return peer;
}

template <class T>
Contender CudaPeers<T>::curand_in_kernel([[maybe_unused]] T* samples,
                                         [[maybe_unused]] std::int64_t threads,
                                         [[maybe_unused]] int draws) {
  Contender peer{"cuRAND in a parallel_for", {}};
#if defined(HAVE_CURAND)
  peer.run = [=, exec = Kokkos::Cuda()] {
    Kokkos::parallel_for(Range<Kokkos::Cuda>(exec, 0, threads),
                         CurandDraws<T>{samples, threads, draws});
    exec.fence();
  };
#endif
  return peer;
}

template struct CudaPeers<float>;
template struct CudaPeers<double>;

} // namespace bench
