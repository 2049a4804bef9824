#include "solver/parallel/launch.hpp"

#include <omp.h>
#include <sched.h>

#include <iostream>
#include <thread>

#include "kernels/core/stopwatch.hpp"
#include "solver/parallel/ranks.hpp"
#include "solver/parallel/team.hpp"

// Only the main thread reads the environment, before there is another.
// NOLINTBEGIN(concurrency-mt-unsafe)

namespace fdsolve::ranks {
namespace {

using namespace std::chrono_literals;

/// How long a failed rank waits for the others to fail too, and then for word from those that did.
constexpr double seconds_for_all = 2;
constexpr auto time_for_word = 500ms;

bool is_launched() { return team().all != MPI_COMM_NULL; }

void form_team(MPI_Comm members) {
  Team& ours = team();
  ours.all = members;
  MPI_Comm_size(members, &ours.count);
  MPI_Comm_rank(members, &ours.own);
  MPI_Comm_dup(members, &ours.failures);
  MPI_Comm_split_type(members, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &ours.machine);
}

/// Or each rank would start a thread on every core that it may use, and all would queue for them.
void share_cores() {
  if (std::getenv("OMP_NUM_THREADS") != nullptr) return;
  cpu_set_t ours;
  sched_getaffinity(0, sizeof(ours), &ours);

  std::vector<cpu_set_t> all(on_machine());
  MPI_Allgather(&ours, sizeof(ours), MPI_BYTE, all.data(), sizeof(ours), MPI_BYTE, team().machine);
  const auto rivals = std::ranges::count_if(all, [&](cpu_set_t theirs) {
    CPU_AND(&theirs, &theirs, &ours);
    return CPU_COUNT(&theirs) > 0;
  });
  omp_set_num_threads(std::max(1, omp_get_num_procs() / static_cast<int>(rivals)));
}

bool have_all_failed() {
  MPI_Request all_here{};
  MPI_Ibarrier(team().failures, &all_here);
  int is_so = 0;
  for (const Stopwatch waited; is_so == 0 && waited.seconds() < seconds_for_all;) {
    MPI_Test(&all_here, &is_so, MPI_STATUS_IGNORE);
    std::this_thread::sleep_for(1ms);
  }
  return is_so != 0;
}

/// Among some failed ranks, the lowest speaks, unless another was so much earlier that it has.
bool wins_the_word() {
  enum Word : std::uint8_t { failed, speaks };
  const auto tell_from = [](int first, Word word) {
    for (int rank = first; rank < count(); ++rank) {
      MPI_Request request{};
      MPI_Isend(nullptr, 0, MPI_BYTE, rank, word, team().failures, &request);
      MPI_Request_free(&request);
    }
  };
  tell_from(own() + 1, failed);
  for (auto waited = 0ms; waited < time_for_word; waited += 10ms) {
    std::this_thread::sleep_for(10ms);
    int has_heard = 0;
    MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, team().failures, &has_heard, MPI_STATUS_IGNORE);
    if (has_heard != 0) return false;
  }
  tell_from(0, speaks);
  return true;
}

}  // namespace

void start() {
  const std::array marks{"OMPI_COMM_WORLD_SIZE", "PMIX_RANK", "PMI_RANK"};
  if (std::ranges::none_of(marks, [](const char* name) { return std::getenv(name) != nullptr; }))
    return;
  setenv("OMPI_MCA_orte_execute_quiet", "1", 0);  // No banner under our own message.
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  form_team(MPI_COMM_WORLD);
  team().launched = count();
  share_cores();
}

int launched() { return team().launched; }

bool keep(int kept) {
  if (kept >= count()) return true;
  const bool stays = own() < kept;
  MPI_Comm members{};
  MPI_Comm_split(team().all, stays ? 0 : MPI_UNDEFINED, 0, &members);
  if (stays) form_team(members);
  return stays;
}

void finish() {
  if (is_launched()) MPI_Finalize();
}

void fail(const std::string& message, int status) {
  const bool is_common = count() == 1 || have_all_failed();
  if (is_common ? is_first() : wins_the_word()) {
    std::cerr << message << std::flush;
  } else if (!is_common) {
    std::this_thread::sleep_for(10s);  // The one that speaks ends the job well before this.
  }
  if (!is_common) MPI_Abort(MPI_COMM_WORLD, status);
  finish();
}

}  // namespace fdsolve::ranks

// NOLINTEND(concurrency-mt-unsafe)
