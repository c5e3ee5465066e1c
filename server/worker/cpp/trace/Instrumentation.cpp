#include "trace/Instrumentation.h"
#include "compat/AnalysisManagers.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace passlens;

Instrumentation::Instrumentation(Managers &Real, Elements &Written,
                                 Tracer *Trace)
    : Real(Real), Written(Written), Trace(Trace) {
  Written.Listener = this;
  if (Trace) {
    Lives.emplace(*Trace, Real);
    Claims.emplace(Trace->Log);
  }
  // Ours are the nearest to the pass: the last before it and the first after
  // it. Then -verify-each and -debugify-each do not come between.
  PassInstrumentationCallbacks &PIC = Real.PIC;
  PIC.registerBeforeNonSkippedPassCallback(
      [this](StringRef Class, compat::IRUnit IR) { before(Class, IR, false); });
  PIC.registerBeforeSkippedPassCallback(
      [this](StringRef Class, compat::IRUnit IR) { before(Class, IR, true); });
  PIC.registerAfterPassCallback(
      [this](StringRef, compat::IRUnit IR, const PreservedAnalyses &PA) {
        after(PA, &IR);
      },
      /*ToFront=*/true);
  PIC.registerAfterPassInvalidatedCallback(
      [this](StringRef, const PreservedAnalyses &PA) { after(PA, nullptr); },
      /*ToFront=*/true);
}

bool Instrumentation::shouldRun(const Function &F) {
  return !OnlyFunction || &F == OnlyFunction;
}

void Instrumentation::handedLoopNest(const LoopNest &Nest) {
  if (Trace && Frames.back().IsRun)
    Trace->handLoopNest(Nest);
}

void Instrumentation::passReturned(const PreservedAnalyses &PA) {
  if (!Trace || !Frames.back().IsRun)
    return;
  SaveAndRestore NoPassAtFault(Self.Box->InAudit, true);
  Lives->settle();
  Run &R = *Trace->innermost();
  // An adaptor claims all results of its inner level, which says only that it
  // has invalidated them already.
  PreservedAnalyses Claim = PA;
  if (R.Slot->IsAdaptor) {
    if (R.Unit.Level < Level::Function)
      compat::removeSet(Claim, AllAnalysesOn<Function>::ID());
    compat::removeSet(Claim, AllAnalysesOn<Loop>::ID());
  }
  R.Verdict = &Claims->on(Claim, R.Unit.Level);
}

void Instrumentation::unannouncedPassBegins(const Tag &T, StringRef Class,
                                            const Unit &U) {
  begin(&T, Class, U, /*Skipped=*/false);
}

void Instrumentation::unannouncedPassEnded(const PreservedAnalyses &PA) {
  compat::IRUnit StillThere;
  after(PA, &StillThere);
}

const Tag &Instrumentation::tagFor(StringRef Class, const Unit &U) {
  Frame &Around = Frames.back();
  if (std::exchange(Around.LatestUnit, U.Key) != U.Key)
    Around.Untagged = 0;
  unsigned Position = Around.Untagged++;
  auto Tagged = find_if(reverse(Frames), [](const Frame &F) { return F.T; });
  const Tag *Container = Tagged == Frames.rend() ? nullptr : Tagged->T;
  auto [Entry, IsNew] = Guessed.try_emplace({Container, Position, Class.str()});
  Tag &T = Entry->second;
  if (!IsNew)
    return T;

  T = {NoElement, Role::Member, Real.nameOfClass(Class).str()};
  if (!Container)
    return T;
  T.Element = Container->Element;
  T.IsPlugin = Container->IsPlugin;
  T.Leaves = Container->Leaves;
  if (Container->Role == Role::Epilogue)
    T.Role = Role::Epilogue;
  if (Container->Role == Role::Written) {
    ArrayRef<unsigned> Inside = Written.childrenOf(Container->Element);
    if (Position < Inside.size()) {
      T.Element = Inside[Position];
      T.Role = Role::Written;
      T.Name = Written.nameOf(T.Element);
    }
  }
  return T;
}

const Slot &Instrumentation::slotFor(const Tag &T, StringRef Class,
                                     const Unit &U) {
  const Slot *&Known = Slots[&T];
  const Run *Parent = Trace->innermost();
  if (!Known)
    Known = &Trace->Log.addSlot(Parent ? Parent->Slot : nullptr, T, Class,
                                U.Level, isAdaptorClass(Class));
  return *Known;
}

void Instrumentation::before(StringRef Class, const compat::IRUnit &IR,
                             bool Skipped) {
  const Tag *T = Written.tagOf(Class);
  if (isManagerClass(Class)) {
    if (!Skipped)
      Frames.push_back({T});
    return;
  }
  const Run *Parent = Trace ? Trace->innermost() : nullptr;
  begin(T, Class, Unit::of(IR, Parent ? Parent->Unit.F : nullptr), Skipped);
}

void Instrumentation::begin(const Tag *T, StringRef Class, const Unit &U,
                            bool Skipped) {
  bool Excluded = T && U.Level == Level::Function && !shouldRun(*U.F);
  if (!T)
    T = &tagFor(Class, U);
  bool IsEpilogue = T->Role == Role::Epilogue;
  bool IsRun = !Skipped && !Excluded && !IsEpilogue;
  Self.Box->InFinalVerifier = IsEpilogue && Class == "VerifierPass";
  if (!Skipped)
    Frames.push_back({T, IsRun});
  if (IsRun)
    Announcer.enter(T->Name, U.Name, T->Element);
  if (!Trace || IsEpilogue)
    return;

  Lives->settle();
  Lives->forgetLoopPass();
  const Slot &S = slotFor(*T, Class, U);
  if (IsRun)
    Trace->begin(S, U);
  else
    Trace->skip(S, U,
                Excluded                   ? "other_function"
                : U.F && U.F->hasOptNone() ? "optnone"
                                           : "gate");
}

void Instrumentation::after(const PreservedAnalyses &PA,
                            const compat::IRUnit *IR) {
  if (!Frames.back().IsRun) {
    Frames.pop_back();
    return;
  }
  if (Trace) {
    Run &R = *Trace->innermost();
    if (!R.Verdict)
      passReturned(PA);
    Lives->settle();
    R.Claim = &PA;
    R.ReportedChange = !PA.areAllPreserved();
    R.UnitGone = !IR;
    // A CGSCC pass can split its SCC, and go on with one of the parts.
    if (IR && R.Unit.C)
      R.Unit.C = Unit::of(*IR, nullptr).C;
    if (R.Unit.L)
      Lives->loopPassEnded(R);
    else
      Lives->forgetLoopPass();
    Trace->end();
  }
  Frames.pop_back();
  Announcer.leave();
}
