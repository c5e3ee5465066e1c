// Compares two fingerprints for lost debug locations and branch weights.

#include "audit/DropCounter.h"
#include "process/Channel.h"

using namespace passlens;

using FingerprintItem = IRFingerprint::Item;

/// Lists the instructions for which Lacks holds now, and did not before.
template <typename PredicateT>
static Drops findDrops(const Change &C, PredicateT Lacks) {
  Drops Found;
  if (none_of(C.After->Items, Lacks))
    return Found;
  // A new instruction may have the address of a deleted one.
  DenseMap<const Value *, const FingerprintItem *> Before(
      C.Before.Items.size());
  for (const FingerprintItem &Old : C.Before.Items)
    Before[Old.V] = &Old;
  for (const FingerprintItem &Now : make_filter_range(C.After->Items, Lacks)) {
    auto *I = cast<Instruction>(const_cast<Value *>(Now.V));
    const FingerprintItem *Old = Before.lookup(I);
    if (!Old || Old->Opcode != Now.Opcode)
      Found.New.push_back(I);
    else if (!Lacks(*Old))
      Found.Old.push_back(I);
  }
  return Found;
}

Drops passlens::droppedLocations(const Change &C) {
  if (!C.F || !C.F->getSubprogram() || C.isNew())
    return {};
  return findDrops(C, [](const FingerprintItem &It) {
    return It.Opcode && It.Opcode != Instruction::PHI && !It.HasLocation;
  });
}

Drops passlens::droppedWeights(const Change &C) {
  auto IsWeighted = [](const FingerprintItem &It) { return It.HasWeights; };
  size_t Before = count_if(C.Before.Items, IsWeighted);
  if (!Before)
    return {};
  Drops Found = findDrops(C, [](const FingerprintItem &It) {
    return It.TakesWeights && !It.HasWeights;
  });
  DenseSet<const Value *> StillThere(Found.Old.begin(), Found.Old.end());
  for (const FingerprintItem &It :
       make_filter_range(C.After->Items, IsWeighted))
    StillThere.insert(It.V);
  if (all_of(make_filter_range(C.Before.Items, IsWeighted),
             [&](const FingerprintItem &It) { return StillThere.count(It.V); }))
    Found.New.clear();
  return Found;
}

void DropCounter::runEnds(PassRun &R, const ChangeSet &Own) {
  size_t Locations = 0, Weights = 0;
  for (const Change &C : Own.Changes) {
    Locations += droppedLocations(C).size();
    Weights += droppedWeights(C).size();
  }
  if ((Locations || Weights) && R.ownsChanges())
    sendArray("dropped", R.Id, Locations, Weights);
}
