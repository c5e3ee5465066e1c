// Attributes LLVM's statistics to the pass runs that raised them.

#include "trace/Statistics.h"
#include "process/Channel.h"
#include "llvm/ADT/Statistic.h"

using namespace passlens;

static bool &statsFlag() {
  cl::Option *Flag = cl::getRegisteredOptions()["stats"];
  return static_cast<cl::opt<bool, true> *>(Flag)->getValue();
}

CollectStatistics::CollectStatistics() : WasOn(statsFlag()) {
  statsFlag() |= LLVM_ENABLE_STATS;
}

CollectStatistics::~CollectStatistics() { statsFlag() = WasOn; }

/// LLVM lists only names and values. The group and the description are in the
/// printed table, whose rows are in the order of the list.
void StatisticTracker::identifyCounters() {
  std::string Table;
  raw_string_ostream OS(Table);
  PrintStatistics(OS);
  StringRef Rows = StringRef(Table).split("===\n\n").second;
  Listed.clear();
  for (const auto &Entry : GetStatistics()) {
    StringRef Row;
    std::tie(Row, Rows) = Rows.split('\n');
    auto [Group, Description] = Row.ltrim().split(' ').second.split(" - ");
    Counter New{Group.rtrim().str(), Entry.first.str(), Description.str()};
    auto Known = find_if(Counters, [&](const Counter &C) {
      return C.Name == New.Name && C.Group == New.Group &&
             C.Description == New.Description;
    });
    Listed.emplace_back(Entry.first.data(), Known - Counters.begin());
    if (Known == Counters.end())
      Counters.push_back(std::move(New));
  }
}

void StatisticTracker::sample() {
  auto Now = GetStatistics();
  auto IsSame = [](auto &A, auto &B) { return A.first.data() == B.first; };
  if (!std::equal(Now.begin(), Now.end(), Listed.begin(), Listed.end(),
                  IsSame)) {
    identifyCounters();
    Now = GetStatistics();
  }
  for (Counter &C : Counters)
    C.Raised = -std::exchange(C.Value, 0);
  for (auto [Entry, Known] : zip(Now, Listed)) {
    Counters[Known.second].Value += Entry.second;
    Counters[Known.second].Raised += Entry.second;
  }
}

void StatisticTracker::chargeTo(std::optional<unsigned> RunId) {
  if (!LLVM_ENABLE_STATS)
    return;
  sample();
  for (Counter &C : Counters) {
    if (!C.Raised || !RunId)
      continue;
    if (!C.Id) {
      C.Id = Sent++;
      send("statistic", json::Object{{"group", text(C.Group)},
                                     {"name", text(C.Name)},
                                     {"description", text(C.Description)}});
    }
    sendArray("r", *RunId, *C.Id, int64_t(C.Raised));
  }
}

void StatisticTracker::discard() {
  if (!LLVM_ENABLE_STATS)
    return;
  sample();
  for (Counter &C : Counters)
    C.ByWorker += C.Raised;
}

void StatisticTracker::subtractOwnWork() {
  sample();
  if (none_of(Counters, [](const Counter &C) { return C.ByWorker; }))
    return;
  // LLVM's counters cannot be reached, so new ones take their place.
  ResetStatistics();
  for (const Counter &C : Counters)
    if (!C.ByWorker || C.Value != C.ByWorker)
      *new TrackingStatistic(C.Group.c_str(), C.Name.c_str(),
                             C.Description.c_str()) = C.Value - C.ByWorker;
}

void passlens::printStatistics(StatisticTracker *Tracker) {
  if (!statsFlag() || GetStatistics().empty())
    return;
  if (Tracker)
    Tracker->subtractOwnWork();
  PrintStatistics();
}
