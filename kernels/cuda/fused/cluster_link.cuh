#pragma once

#include "kernels/cuda/launch.cuh"

// Rows that pass between the blocks of a cluster, straight into each other's shared memory.
// Only cards from compute capability 9.0 on have clusters; on the others these are never called.

namespace fdsolve::cuda::cluster {

/// Counts the bytes that have come in. Its phases alternate between parity 0 and 1.
using Mailbox = std::uint64_t;

#if __CUDA_ARCH__ >= 900
#define FD_CLUSTER_ASM(...) asm volatile(__VA_ARGS__ : "memory")
#else
#define FD_CLUSTER_ASM(...) __trap()
#endif

FD_DEVICE unsigned shared_address(const void* pointer) {
  return static_cast<unsigned>(__cvta_generic_to_shared(pointer));
}

FD_DEVICE void open([[maybe_unused]] Mailbox& mailbox) {
  FD_CLUSTER_ASM("mbarrier.init.shared::cta.b64 [%0], 1; fence.mbarrier_init.release.cluster;" ::"r"(
      shared_address(&mailbox)));
}

FD_DEVICE void wait_for_all_blocks() {
  FD_CLUSTER_ASM("barrier.cluster.arrive.aligned; barrier.cluster.wait.aligned;" ::);
}

/// Writes 16 bytes to where `place` is in the block `rank`, and counts them in its `mailbox`.
FD_DEVICE void send([[maybe_unused]] uint4 words, [[maybe_unused]] int rank,
                    [[maybe_unused]] const void* place, [[maybe_unused]] const Mailbox& mailbox) {
  FD_CLUSTER_ASM(
      "{.reg .u32 place, mailbox;"
      " mapa.shared::cluster.u32 place, %0, %2; mapa.shared::cluster.u32 mailbox, %1, %2;"
      " st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.v4.b32"
      " [place], {%3, %4, %5, %6}, [mailbox];}" ::"r"(shared_address(place)),
      "r"(shared_address(&mailbox)), "r"(rank), "r"(words.x), "r"(words.y), "r"(words.z),
      "r"(words.w));
}

/// One thread says how many bytes complete the mailbox's current phase.
FD_DEVICE void expect([[maybe_unused]] Mailbox& mailbox, [[maybe_unused]] int bytes) {
  FD_CLUSTER_ASM(
      "mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(shared_address(&mailbox)),
      "r"(bytes));
}

FD_DEVICE void await([[maybe_unused]] Mailbox& mailbox, [[maybe_unused]] int parity) {
  FD_CLUSTER_ASM(
      "{.reg .pred done; WAIT: mbarrier.try_wait.parity.shared::cta.b64 done, [%0], %1;"
      " @!done bra WAIT;}" ::"r"(shared_address(&mailbox)),
      "r"(parity));
}

}  // namespace fdsolve::cuda::cluster
