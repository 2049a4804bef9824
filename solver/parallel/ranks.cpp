#include "solver/parallel/ranks.hpp"

#include <numeric>

#include "solver/model/input_error.hpp"
#include "solver/parallel/team.hpp"

namespace fdsolve::ranks {
namespace {

class ItemType {
 public:
  explicit ItemType(std::size_t bytes) {
    MPI_Type_contiguous(static_cast<int>(bytes), MPI_BYTE, &type_);
    MPI_Type_commit(&type_);
  }
  ItemType(const ItemType&) = delete;
  ItemType& operator=(const ItemType&) = delete;
  ~ItemType() { MPI_Type_free(&type_); }

  MPI_Datatype get() const { return type_; }

 private:
  MPI_Datatype type_{};
};

}  // namespace

Team& team() {
  static Team one;
  return one;
}

int count() { return team().count; }
int own() { return team().own; }

void wait_for_all() {
  if (count() > 1) MPI_Barrier(team().all);
}

// MPI does not promise that an all-reduce rounds alike on every rank, and ranks that disagreed on
// a sum could part ways. So one rank has the last word.
void merge_items(void* items, std::size_t count, std::size_t item_bytes, Merger merger) {
  static Merger current = nullptr;
  current = merger;
  MPI_Op operation{};
  MPI_Op_create(
      [](void* earlier, void* later, int* size, MPI_Datatype*) { current(earlier, later, *size); },
      0, &operation);
  const ItemType type(item_bytes);
  MPI_Reduce(is_first() ? MPI_IN_PLACE : items, items, static_cast<int>(count), type.get(),
             operation, 0, team().all);
  MPI_Bcast(items, static_cast<int>(count), type.get(), 0, team().all);
  MPI_Op_free(&operation);
}

std::vector<int> join_counts(std::size_t own_count) {
  std::vector<int> counts(count());
  counts[own()] = static_cast<int>(own_count);
  MPI_Allgather(MPI_IN_PLACE, 1, MPI_INT, counts.data(), 1, MPI_INT, team().all);
  return counts;
}

void join_items(const void* own_items, const std::vector<int>& counts, std::size_t item_bytes,
                void* all_items) {
  std::vector<int> starts(counts.size());
  std::exclusive_scan(counts.begin(), counts.end(), starts.begin(), 0);
  const ItemType type(item_bytes);
  MPI_Allgatherv(own_items, counts[own()], type.get(), all_items, counts.data(), starts.data(),
                 type.get(), team().all);
}

void fail_together(const std::function<void()>& work) {
  std::optional<std::string> cause;
  try {
    work();
  } catch (const InputError&) {
    throw;
  } catch (const std::runtime_error& error) {
    cause = error.what();
  }
  const int first_failed = merged(cause ? own() : count(), keep_least);
  if (first_failed < count())
    throw std::runtime_error(joined(own() == first_failed ? cause.value_or("") : ""));
}

int sharing(Device device) {
  if (count() == 1) return 1;

  const std::uint64_t memory = std::hash<std::string>{}(memory_name(device));
  std::vector<std::uint64_t> memories(on_machine());
  MPI_Allgather(&memory, 1, MPI_UINT64_T, memories.data(), 1, MPI_UINT64_T, team().machine);
  return static_cast<int>(std::ranges::count(memories, memory));
}

int on_machine() {
  int size = 1;
  if (count() > 1) MPI_Comm_size(team().machine, &size);
  return size;
}

int place_on_machine() {
  int place = 0;
  if (count() > 1) MPI_Comm_rank(team().machine, &place);
  return place;
}

}  // namespace fdsolve::ranks
