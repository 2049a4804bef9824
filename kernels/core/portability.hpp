#pragma once

// Marks the per-cell code that both back ends compile. FD_RARE keeps it out of hot loops.
#ifdef __CUDACC__
#define FD_INLINE __host__ __device__ __forceinline__
#define FD_RARE __host__ __device__ __noinline__
#define FD_DEVICE __device__ __forceinline__
#else
#define FD_INLINE [[gnu::always_inline]] inline
#define FD_RARE [[gnu::noinline]]
#endif

// Loops over register arrays must unroll, or the arrays end up in memory.
#ifdef __CUDA_ARCH__
#define FD_UNROLL _Pragma("unroll")
#elif defined(__CUDACC__)
#define FD_UNROLL
#else
#define FD_UNROLL _Pragma("GCC unroll 6")
#endif
