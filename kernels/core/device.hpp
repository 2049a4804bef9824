#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

namespace fdsolve {

enum class Device : std::uint8_t { cpu, cuda };

/// Whether this build has the CUDA back end.
constexpr bool with_cuda = FDSOLVE_CUDA;

/// Why no GPU can be used, or nothing if one can. The processes of a machine give their numbers on
/// it as `turn`, and so take its GPUs in turn.
std::optional<std::string> why_no_gpu(int turn = 0);

/// The same for all processes that use one memory of this machine.
std::string memory_name(Device device);

/// The hardware in words, such as "NVIDIA H100" or "16 CPU threads, AVX2".
std::string describe(Device device);

std::size_t free_bytes(Device device);
std::size_t total_bytes(Device device);

/// The most memory held at once: this program's arrays on a GPU, the whole process on the CPU.
std::size_t peak_bytes(Device device);

/// Waits for the work that this thread has queued.
void synchronize(Device device);

/// Zeroed memory. Throws std::bad_alloc.
void* allocate(Device device, std::size_t bytes);
void release(Device device, void* memory, std::size_t bytes);

void set_bytes(Device device, void* memory, int value, std::size_t bytes);

/// Copies within `device`, or between it and the host. Host memory is free for use on return.
void copy_bytes(Device device, void* to, const void* from, std::size_t bytes);

}  // namespace fdsolve
