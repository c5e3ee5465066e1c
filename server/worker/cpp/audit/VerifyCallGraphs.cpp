// Verifies the cached CallGraph and LazyCallGraph. Both need an edge for every
// call, but the lazy one may keep the edge of a deleted call.

#include "audit/VerifyAnalyses.h"
#include "llvm/Analysis/CallGraph.h"

using namespace passlens;

static MaybeMismatch missingEdge(const Function &F,
                                 function_ref<bool(Function &)> Accounted) {
  for (const Instruction &I : instructions(F))
    if (const auto *Call = dyn_cast<CallBase>(&I))
      if (Function *Callee = Call->getCalledFunction();
          Callee && !Callee->isIntrinsic() && !Accounted(*Callee))
        return Mismatch{
            "has no edge from " + nameOf(F) + " to " + nameOf(*Callee), {Call}};
  return std::nullopt;
}

MaybeMismatch passlens::findMismatch(const CallGraph &Cached, const Module &M) {
  DenseMap<const Function *, const CallGraphNode *> Nodes;
  for (const auto &[F, Node] : Cached)
    Nodes[F] = Node.get();
  size_t Found = 0;
  for (const Function &F : M) {
    auto Node = Nodes.find(&F);
    if (Node == Nodes.end()) {
      if (!F.isDeclaration())
        return Mismatch{"has no node for " + nameOf(F), {&F}};
      continue;
    }
    ++Found;
    SmallPtrSet<const Function *, 16> Callees;
    for (const CallGraphNode::CallRecord &Record : *Node->second) {
      Callees.insert(Record.second->getFunction());
      if (Record.first && !*Record.first && Record.second->getFunction())
        return Mismatch{"still has a call that was deleted from " + nameOf(F),
                        {&F}};
    }
    if (MaybeMismatch Lack = missingEdge(
            F, [&](Function &Callee) { return Callees.count(&Callee); }))
      return Lack;
  }
  // One node stands for all callers outside the module.
  if (size_t Stray = Nodes.size() - 1 - Found)
    return Mismatch{"still has " + counted(Stray, "deleted function")};
  return std::nullopt;
}

MaybeMismatch passlens::findMismatch(const LazyCallGraph &Cached,
                                     const Function &F) {
  LazyCallGraph::Node *Caller = Cached.lookup(F);
  if (!Caller || !Caller->isPopulated())
    return std::nullopt;
  return missingEdge(F, [&](Function &Callee) {
    LazyCallGraph::Node *Node = Cached.lookup(Callee);
    return Callee.isDeclaration() || (Node && (*Caller)->lookup(*Node));
  });
}
