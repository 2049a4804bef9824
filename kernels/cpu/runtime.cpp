#include "kernels/cpu/runtime.hpp"

#include <omp.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include <array>
#include <cstring>
#include <fstream>
#include <limits>
#include <new>

#include "kernels/cpu/isa.hpp"

namespace fdsolve::cpu {

std::string describe() {
  constexpr std::array names{"SSE2", "AVX2", "AVX-512"};
  const int threads = omp_get_max_threads();
  return std::to_string(threads) + (threads == 1 ? " CPU thread, " : " CPU threads, ") +
         names.at(static_cast<int>(best_isa()));
}

namespace {

/// A line of /proc/meminfo, within this process's limits.
std::size_t memory_figure(const std::string& name) {
  std::size_t bytes = std::numeric_limits<std::size_t>::max();
  std::ifstream memory("/proc/meminfo");
  for (std::string word; memory >> word;) {
    if (word == name && memory >> bytes) bytes *= 1024;
  }
  // A container's limit, where there is one.
  std::size_t limit = 0;
  if (std::ifstream("/sys/fs/cgroup/memory.max") >> limit) bytes = std::min(bytes, limit);
  rlimit address_space{};
  getrlimit(RLIMIT_AS, &address_space);
  return std::min<std::size_t>(bytes, address_space.rlim_cur);
}

}  // namespace

std::string memory_name() { return "host"; }
std::size_t free_bytes() { return memory_figure("MemAvailable:"); }
std::size_t total_bytes() { return memory_figure("MemTotal:"); }

std::size_t peak_bytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return static_cast<std::size_t>(usage.ru_maxrss) * 1024;
}

void synchronize() {}

// Fresh pages are zero, and land near the thread that first writes them.
void* allocate(std::size_t bytes) {
  void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED) throw std::bad_alloc();
  if (bytes >= 4 << 20) madvise(memory, bytes, MADV_HUGEPAGE);
  return memory;
}

void release(void* memory, std::size_t bytes) { munmap(memory, bytes); }

void set_bytes(void* memory, int value, std::size_t bytes) { std::memset(memory, value, bytes); }

void copy_bytes(void* to, const void* from, std::size_t bytes) { std::memcpy(to, from, bytes); }

}  // namespace fdsolve::cpu
