#pragma once

#include <xmmintrin.h>

#include <cstdint>

namespace fdsolve::cpu {

enum class Isa : std::uint8_t { baseline, avx2, avx512 };

inline Isa best_isa() {
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma")) return Isa::baseline;
  const bool wide = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl");
  return wide ? Isa::avx512 : Isa::avx2;
}

template <class Work>
[[gnu::target("avx512f,avx512vl,avx2,fma"), gnu::flatten]] void run_avx512(const Work& work) {
  work();
}

template <class Work>
[[gnu::target("avx2,fma"), gnu::flatten]] void run_avx2(const Work& work) {
  work();
}

/// Runs `work`, compiled once for each instruction set, in the form for this processor. All forms
/// give the same bits: the baseline does its fused multiply-adds in the C library.
template <class Work>
void vectorised(const Work& work) {
  static const Isa isa = best_isa();
  if (isa == Isa::avx512) return run_avx512(work);
  if (isa == Isa::avx2) return run_avx2(work);
  work();
}

/// The front of a diffusing field is full of subnormal numbers, which cost a CPU a hundred cycles
/// each. While this lives, the thread treats them as zero.
class FlushSubnormals {
 public:
  FlushSubnormals() { _mm_setcsr(saved_ | flush_results | flush_inputs); }
  FlushSubnormals(const FlushSubnormals&) = delete;
  FlushSubnormals& operator=(const FlushSubnormals&) = delete;
  ~FlushSubnormals() { _mm_setcsr(saved_); }

 private:
  static constexpr unsigned flush_results = 0x8000;
  static constexpr unsigned flush_inputs = 0x40;
  unsigned saved_ = _mm_getcsr();
};

}  // namespace fdsolve::cpu
