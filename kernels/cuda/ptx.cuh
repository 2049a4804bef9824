#pragma once

#include "kernels/cuda/launch.cuh"

// Single instructions that C++ cannot ask for. The fused kernel has two warps a scheduler, so any
// latency that a warp cannot hide behind its own arithmetic is lost time, and no instruction moves
// across a branch. Hence conditions are predicates here, and shared memory has plain 32-bit
// addresses, which the compiler would otherwise work out again from special registers.

namespace fdsolve::cuda::ptx {

using Address = unsigned;

FD_DEVICE Address shared_address(const void* pointer) {
  return static_cast<Address>(__cvta_generic_to_shared(pointer));
}

/// The same value, in a register that the compiler cannot recompute.
FD_DEVICE unsigned pinned(unsigned value) { return __shfl_xor_sync(whole_warp, value, 0); }

/// Keeps the compiler from working out, before a loop, all that follows from a value, and so from
/// spending a register on each result.
FD_DEVICE void forget(unsigned& value) { asm volatile("" : "+r"(value)); }

template <class Real>
FD_DEVICE Real load_constant(Address from) {
  Real value;
  if constexpr (sizeof(Real) == 4) {
    asm volatile("ld.shared.f32 %0, [%1];" : "=f"(value) : "r"(from));
  } else {
    asm volatile("ld.shared.f64 %0, [%1];" : "=d"(value) : "r"(from));
  }
  return value;
}

#define FD_WHEN(condition, instruction, ...)                                                 \
  asm volatile("{.reg .pred p; setp.ne.u32 p, %0, 0; @p " instruction ";}" ::"r"(condition), \
               __VA_ARGS__)
#define FD_FLOATS(row) "f"(row.at[0]), "f"(row.at[1]), "f"(row.at[2]), "f"(row.at[3])
#define FD_DOUBLES(row) "d"(row.at[0]), "d"(row.at[1])

FD_DEVICE void load(Address from, Pack<float, 4>& row) {
  asm volatile("ld.shared.v4.f32 {%0, %1, %2, %3}, [%4];"
               : "=f"(row.at[0]), "=f"(row.at[1]), "=f"(row.at[2]), "=f"(row.at[3])
               : "r"(from));
}
FD_DEVICE void load(Address from, Pack<double, 2>& row) {
  asm volatile("ld.shared.v2.f64 {%0, %1}, [%2];" : "=d"(row.at[0]), "=d"(row.at[1]) : "r"(from));
}

FD_DEVICE void store(Address to, const Pack<float, 4>& row) {
  asm volatile("st.shared.v4.f32 [%0], {%1, %2, %3, %4};" ::"r"(to), FD_FLOATS(row));
}
FD_DEVICE void store(Address to, const Pack<double, 2>& row) {
  asm volatile("st.shared.v2.f64 [%0], {%1, %2};" ::"r"(to), FD_DOUBLES(row));
}

FD_DEVICE void store_if(unsigned wanted, float* to, const Pack<float, 4>& row) {
  FD_WHEN(wanted, "st.global.v4.f32 [%1], {%2, %3, %4, %5}", "l"(to), FD_FLOATS(row));
}
FD_DEVICE void store_if(unsigned wanted, double* to, const Pack<double, 2>& row) {
  FD_WHEN(wanted, "st.global.v2.f64 [%1], {%2, %3}", "l"(to), FD_DOUBLES(row));
}

FD_DEVICE void store_half_if(unsigned wanted, float* to, const Pack<float, 4>& row, int half) {
  FD_WHEN(wanted, "st.global.v2.f32 [%1], {%2, %3}", "l"(to + 2 * half), "f"(row.at[2 * half]),
          "f"(row.at[2 * half + 1]));
}
FD_DEVICE void store_half_if(unsigned wanted, double* to, const Pack<double, 2>& row, int half) {
  FD_WHEN(wanted, "st.global.f64 [%1], %2", "l"(to + half), "d"(row.at[half]));
}

template <int Bytes>
FD_DEVICE void load_if(unsigned wanted, unsigned& word, const void* from) {
  if constexpr (Bytes == 4) {  // NOLINT(bugprone-branch-clone): the check does not read assembly.
    asm volatile("{.reg .pred p; setp.ne.u32 p, %1, 0; @p ld.global.nc.u32 %0, [%2];}"
                 : "+r"(word)
                 : "r"(wanted), "l"(from));
  } else {
    asm volatile("{.reg .pred p; setp.ne.u32 p, %1, 0; @p ld.global.nc.u16 %0, [%2];}"
                 : "+r"(word)
                 : "r"(wanted), "l"(from));
  }
}

FD_DEVICE void prefetch(const void* from) { asm volatile("prefetch.global.L2 [%0];" ::"l"(from)); }

/// Copies from global to shared memory. It is complete when `await_copies` says so.
template <class T>
FD_DEVICE void copy_if(unsigned wanted, Address to, const T* from) {
#if __CUDA_ARCH__ >= 800
  if constexpr (sizeof(T) == 16) {
    FD_WHEN(wanted, "cp.async.cg.shared.global [%1], [%2], 16", "r"(to), "l"(from));
  } else {
    FD_WHEN(wanted, "cp.async.ca.shared.global [%1], [%2], %3", "r"(to), "l"(from), "n"(sizeof(T)));
  }
#else
  if (wanted != 0) *static_cast<T*>(__cvta_shared_to_generic(to)) = *from;
  asm volatile("" ::: "memory");
#endif
}

/// Closes a group of copies, and waits until at most `Pending` groups are under way.
template <int Pending>
FD_DEVICE void await_copies() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.commit_group; cp.async.wait_group %0;" ::"n"(Pending));
#endif
}

// Clusters, from compute capability 9.0 on. A mailbox counts the bytes that other blocks have
// written; its phases alternate between parity 0 and 1.
#if __CUDA_ARCH__ >= 900
constexpr bool has_clusters = true;
#else
constexpr bool has_clusters = false;
#endif

FD_DEVICE void open_mailbox(Address mailbox) {
  asm volatile(
      "mbarrier.init.shared::cta.b64 [%0], 1; fence.mbarrier_init.release.cluster;" ::"r"(mailbox));
}

FD_DEVICE void synchronize_cluster() {
  asm volatile("barrier.cluster.arrive.aligned; barrier.cluster.wait.aligned;" ::: "memory");
}

/// The same place in the block whose rank is `step` from this one's.
FD_DEVICE Address in_neighbour(Address address, int step) {
  asm volatile(
      "{.reg .s32 rank; mov.s32 rank, %%cluster_ctarank; add.s32 rank, rank, %1;"
      " mapa.shared::cluster.u32 %0, %0, rank;}"
      : "+r"(address)
      : "r"(step));
  return address;
}

#define FD_SEND "st.async.weak.shared::cluster.mbarrier::complete_tx::bytes"
FD_DEVICE void send(Address to, Address mailbox, const Pack<float, 4>& row) {
  asm volatile(FD_SEND ".v4.f32 [%0], {%2, %3, %4, %5}, [%1];" ::"r"(to), "r"(mailbox),
               FD_FLOATS(row));
}
FD_DEVICE void send(Address to, Address mailbox, const Pack<double, 2>& row) {
  asm volatile(FD_SEND ".v2.f64 [%0], {%2, %3}, [%1];" ::"r"(to), "r"(mailbox), FD_DOUBLES(row));
}

/// For one thread: waits until `bytes` have come in.
FD_DEVICE void receive(Address mailbox, int bytes, int parity) {
  asm volatile(
      "{.reg .pred done; mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;"
      " WAIT: mbarrier.try_wait.parity.shared::cta.b64 done, [%0], %2; @!done bra WAIT;}" ::"r"(
          mailbox),
      "r"(bytes), "r"(parity));
}

}  // namespace fdsolve::cuda::ptx
