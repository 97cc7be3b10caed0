// Function annotations for code that is shared with the host codec, which cannot include Kokkos.
#pragma once

#if defined(__HIP__)
#include <hip/hip_runtime.h>
#endif

#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
#define BLOCKWISE_DEVICE_PASS
#endif

#if defined(__CUDACC__) || defined(__HIP__)
#define BLOCKWISE_DEVICE_COMPILER
#define BLOCKWISE_FUNCTION __host__ __device__ inline
#define BLOCKWISE_DEVICE __device__ __forceinline__
#define BLOCKWISE_DEVICE_CALL __device__ __attribute__((noinline))
#else
#define BLOCKWISE_FUNCTION inline
#endif

// Arrays stay in registers only if every function that touches them is inlined.
#define BLOCKWISE_INLINE BLOCKWISE_FUNCTION __attribute__((always_inline))

#if defined(BLOCKWISE_DEVICE_PASS)
#define BLOCKWISE_UNROLL _Pragma("unroll")
#define BLOCKWISE_NO_UNROLL _Pragma("unroll 1")
#define BLOCKWISE_PRAGMA(text) _Pragma(#text)
#define BLOCKWISE_UNROLL_BY(count) BLOCKWISE_PRAGMA(unroll count)
#else
#define BLOCKWISE_UNROLL
#define BLOCKWISE_NO_UNROLL
#define BLOCKWISE_UNROLL_BY(count)
#endif

// For a short loop whose arrays and constants belong in registers on a CPU too.
#if defined(BLOCKWISE_DEVICE_PASS) || defined(__clang__)
#define BLOCKWISE_ALWAYS_UNROLL _Pragma("unroll")
#elif defined(__CUDACC__)
#define BLOCKWISE_ALWAYS_UNROLL
#else
#define BLOCKWISE_ALWAYS_UNROLL _Pragma("GCC unroll 32")
#endif

// For a short CPU loop, which GCC vectorises better as a loop than once it is unrolled.
#if defined(__clang__) || defined(__CUDACC__)
#define BLOCKWISE_VECTOR_LOOP
#else
#define BLOCKWISE_VECTOR_LOOP _Pragma("GCC unroll 4")
#endif
