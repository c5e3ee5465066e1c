// Turns the new pass manager's instrumentation callbacks into pass runs.

#include "trace/NewPMInstrumentation.h"
#include "compat/AnalysisManagers.h"

using namespace passlens;

NewPMInstrumentation::NewPMInstrumentation(PassEnv &Env,
                                           TaggedPipeline &Pipeline,
                                           Tracer *Trace)
    : Env(Env), Pipeline(Pipeline), Trace(Trace) {
  Pipeline.Listener = this;
  if (Trace) {
    CacheTracker.emplace(*Trace, Env);
    PreservedSets.emplace(Trace->Writer);
  }
  // These callbacks are the last before a pass and the first after it, so that
  // -verify-each and -debugify-each do not come between.
  PassInstrumentationCallbacks &PIC = Env.PIC;
  PIC.registerBeforeNonSkippedPassCallback(
      [this](StringRef Class, compat::CallbackIR IR) {
        before(Class, IR, false);
      });
  PIC.registerBeforeSkippedPassCallback(
      [this](StringRef Class, compat::CallbackIR IR) {
        before(Class, IR, true);
      });
  PIC.registerAfterPassCallback(
      [this](StringRef, compat::CallbackIR IR, const PreservedAnalyses &PA) {
        after(PA, &IR);
      },
      /*ToFront=*/true);
  PIC.registerAfterPassInvalidatedCallback(
      [this](StringRef, const PreservedAnalyses &PA) { after(PA, nullptr); },
      /*ToFront=*/true);
}

bool NewPMInstrumentation::shouldRun(const Function &F) {
  return !OnlyFunction || &F == OnlyFunction;
}

void NewPMInstrumentation::loopNestPassed(const LoopNest &Nest) {
  if (Trace && Frames.back().IsRun)
    Trace->notifyLoopNest(Nest);
}

void NewPMInstrumentation::passReturned(const PreservedAnalyses &PA) {
  if (!Trace || !Frames.back().IsRun)
    return;
  SaveAndRestore NoPassAtFault(Self.Crash->InAudit, true);
  CacheTracker->syncCleared();
  PassRun &R = *Trace->innermost();
  if (R.Unit.Level == Level::MachineFunction) {
    R.Preserved = &PreservedSets->ofCached(
        PA.areAllPreserved(), CacheTracker->cachedOn(R.Unit.Key), {});
    return;
  }
  // An adaptor preserves all results of its inner level, which only means that
  // it has invalidated them already.
  PreservedAnalyses Preserved = PA;
  if (R.Pass->IsAdaptor) {
    if (R.Unit.Level < Level::Function)
      compat::removeSet(Preserved, AllAnalysesOn<Function>::ID());
    compat::removeSet(Preserved, AllAnalysesOn<Loop>::ID());
  }
  R.Preserved = &PreservedSets->on(Preserved, R.Unit.Level);
}

void NewPMInstrumentation::uninstrumentedPassBegins(const PassTag &T,
                                                    StringRef Class,
                                                    const IRUnit &U) {
  begin(&T, Class, U, /*Skipped=*/false);
}

void NewPMInstrumentation::uninstrumentedPassEnded(
    const PreservedAnalyses &PA) {
  compat::CallbackIR StillThere;
  after(PA, &StillThere);
}

const PassTag &NewPMInstrumentation::tagFor(StringRef Class, const IRUnit &U) {
  Frame &Around = Frames.back();
  if (std::exchange(Around.LatestUnit, U.Key) != U.Key)
    Around.Untagged = 0;
  unsigned Position = Around.Untagged++;
  auto Tagged = find_if(reverse(Frames), [](const Frame &F) { return F.T; });
  const PassTag *Container = Tagged == Frames.rend() ? nullptr : Tagged->T;
  auto [Entry, IsNew] = Guessed.try_emplace({Container, Position, Class.str()});
  PassTag &T = Entry->second;
  if (!IsNew)
    return T;

  T = {NoElement, Role::Member, Env.nameOfClass(Class).str()};
  if (!Container)
    return T;
  T.Element = Container->Element;
  T.IsPlugin = Container->IsPlugin;
  T.NumLeaves = Container->NumLeaves;
  if (Container->Role == Role::Epilogue) {
    T.Role = Role::Epilogue;
  } else if (U.Level == Level::MachineFunction) {
    // LLVM's parser accepts no markers among machine passes.
    if (std::optional<unsigned> Id = Pipeline.findElement(T.Name, Position)) {
      T.Element = *Id;
      T.Role = Role::Written;
      T.CodeGen.IsVerifiedAfter = true;
    }
  } else if (Container->Role == Role::Written) {
    ArrayRef<unsigned> Inside = Pipeline.childrenOf(Container->Element);
    if (Position < Inside.size()) {
      T.Element = Inside[Position];
      T.Role = Role::Written;
      T.Name = Pipeline.nameOf(T.Element);
    }
  }
  return T;
}

const PassInstance &NewPMInstrumentation::instanceFor(const PassTag &T,
                                                      StringRef Class,
                                                      const IRUnit &U) {
  const PassInstance *&Known = Instances[&T];
  const PassRun *Parent = Trace->innermost();
  if (!Known)
    Known = &Trace->Writer.addInstance(Parent ? Parent->Pass : nullptr, T,
                                       Class, U.Level, isAdaptorClass(Class));
  return *Known;
}

void NewPMInstrumentation::before(StringRef Class, const compat::CallbackIR &IR,
                                  bool Skipped) {
  const PassTag *T = Pipeline.tagOf(Class);
  if (isManagerClass(Class)) {
    if (!Skipped)
      Frames.push_back({T});
    return;
  }
  const PassRun *Parent = Trace ? Trace->innermost() : nullptr;
  begin(T, Class, IRUnit::of(IR, Parent ? Parent->Unit.F : nullptr), Skipped);
}

void NewPMInstrumentation::begin(const PassTag *T, StringRef Class,
                                 const IRUnit &U, bool Skipped) {
  bool Excluded = T && U.Level == Level::Function && !shouldRun(*U.F);
  if (!T)
    T = &tagFor(Class, U);
  bool IsEpilogue = T->Role == Role::Epilogue;
  bool IsRun = !Skipped && !Excluded && !IsEpilogue;
  Self.Crash->InFinalVerifier = IsEpilogue && Class.ends_with("VerifierPass");
  if (!Skipped)
    Frames.push_back({T, IsRun});
  if (IsRun)
    Stack.enter(T->Name, U.Name, T->Element);
  if (!Trace || IsEpilogue)
    return;

  CacheTracker->syncCleared();
  CacheTracker->forgetLoopPass();
  const PassInstance &S = instanceFor(*T, Class, U);
  if (IsRun)
    Trace->begin(S, U);
  else
    Trace->skip(S, U,
                Excluded                   ? "other_function"
                : U.F && U.F->hasOptNone() ? "optnone"
                                           : "gate");
}

void NewPMInstrumentation::after(const PreservedAnalyses &PA,
                                 const compat::CallbackIR *IR) {
  if (!Frames.back().IsRun) {
    Frames.pop_back();
    return;
  }
  if (Trace) {
    PassRun &R = *Trace->innermost();
    if (!R.Preserved)
      passReturned(PA);
    CacheTracker->syncCleared();
    R.PA = &PA;
    R.ReportedChange = !PA.areAllPreserved();
    R.UnitDeleted = !IR;
    // A CGSCC pass can split its SCC, and go on with one of the parts.
    if (IR && R.Unit.C)
      R.Unit.C = IRUnit::of(*IR, nullptr).C;
    if (R.Unit.L)
      CacheTracker->loopPassEnded(R);
    else
      CacheTracker->forgetLoopPass();
    Trace->end();
  }
  Frames.pop_back();
  Stack.leave();
}
