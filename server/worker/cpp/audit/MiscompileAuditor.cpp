#include "audit/MiscompileAuditor.h"
#include "process/Crash.h"

#include "llvm/Support/CommandLine.h"

using namespace passlens;

/// In a module up to this size, each pass run is compared on its own.
static constexpr unsigned MaxInstructionsForEachRun = 3000;

static bool isGiven(StringRef Flag) {
  const cl::Option *Option = cl::getRegisteredOptions().lookup(Flag);
  return Option && Option->getNumOccurrences();
}

/// Returns whether one of LLVM's passes changes behavior on purpose, or assumes
/// what the module does not state, such as that it is the whole program.
static bool changesBehaviorOnPurpose(StringRef Pass) {
  // A `*` stands for any start or end of a name.
  static constexpr StringLiteral Names =
      // These instrument the code.
      "asan hwasan msan tsan* tysan nsan rtsan dfsan sancov* sanmd* memprof* "
      "bounds-checking kcfi alloc-token ee-instrument* insert-gcov-profiling "
      "instrprof instrorderfile instrumentor pgo-instr* ctx-* pseudo-probe* "
      "safe-stack stack-protector poison-checking cfguard cross-dso-cfi "
      // These lower constructs to a target's or a runtime's conventions.
      "coro-* lower-emutls lower-ifunc lower-invoke lowerinvoke "
      "lower-global-dtors lower-allow-check lowertypetests lower-type-tests "
      "atomic-expand loop-idiom-vectorize expand-variadics "
      "pre-isel-intrinsic-lowering *-eh-prepare dwarfehprepare "
      "winehprepare rewrite-statepoints-for-gc place-safepoints "
      "shadow-stack-gc-lowering gc-lowering hipstdpar-* openmp-opt* objc-arc* "
      "replace-with-veclib jmc-instrument* global-merge* amdgpu-* nvvm-* "
      "nvptx-* dxil-* spirv-* bpf-* wasm-* "
      // These assume the whole program, or take orders from flags.
      "internalize simplify-type-tests wholeprogramdevirt globalsplit "
      "function-import "
      "extract-blocks forceattrs metarenamer rewrite-symbols name-anon-globals "
      "strip strip-nondebug normalize";
  Pass = Pass.take_until([](char C) { return C == '<'; });
  if ((Pass.starts_with("attributor") &&
       isGiven("attributor-assume-closed-world")) ||
      (Pass == "lower-matrix-intrinsics" && isGiven("matrix-default-layout")))
    return true;
  return any_of(split(Names, ' '), [&](StringRef Name) {
    if (Name.consume_front("*"))
      return Pass.ends_with(Name);
    return Name.consume_back("*") ? Pass.starts_with(Name) : Pass == Name;
  });
}

MiscompileAuditor::MiscompileAuditor(const Module &M,
                                     const TargetLibraryInfoImpl &Library,
                                     const json::Object &Options)
    : Lowering(M, Library), Current(Lowering.lowerModule()) {
  History.Input = Current;
  History.NumInstructions = M.getInstructionCount();
  History.HasEachRun = History.NumInstructions <= MaxInstructionsForEachRun;
  for (const std::string &Name : stringsField(Options, "suspects"))
    Suspects.insert(Name);
  History.HasSuspects = !Suspects.empty();
}

bool MiscompileAuditor::isJudged(const PassInstance &Pass) {
  auto [Known, IsNew] = Judged.try_emplace(&Pass);
  if (IsNew)
    Known->second = Pass.IsPlugin || !changesBehaviorOnPurpose(Pass.Name);
  return Known->second;
}

bool MiscompileAuditor::needsChangesOf(const PassInstance &Pass) {
  return History.HasEachRun || History.HasSuspects ||
         !History.IsInterprocedural || !isJudged(Pass);
}

void MiscompileAuditor::update(const ChangeSet &Changes) {
  if (!History.HasEachRun && !History.HasSuspects)
    return;
  if (any_of(Changes.Changes, [](const Change &C) { return !C.F; })) {
    Current = Lowering.lowerModule(Current);
    return;
  }
  for (const Change &C : Changes.Changes)
    Lowering.update(Current, *C.F);
}

void MiscompileAuditor::runBegins(PassRun &, const ChangeSet &Unattributed) {
  update(Unattributed);
}

void MiscompileAuditor::runEnds(PassRun &R, const ChangeSet &Own) {
  if (Own.Changes.empty())
    return;
  interp::History::Step Step{R.Id, /*IsInterprocedural=*/!R.Unit.F};
  Step.IsJudged = isJudged(*R.Pass);
  History.IsInterprocedural |= Step.IsInterprocedural;
  History.IsJudged &= Step.IsJudged;
  bool IsOfInterest =
      Step.IsInterprocedural ||
      (History.HasSuspects && Suspects.contains(nameOf(*R.Unit.F)));
  if (!History.HasEachRun && !(History.HasSuspects && IsOfInterest))
    return;
  Step.Before = Current;
  update(Own);
  // In a large module, most runs change nothing that a suspect's witness runs.
  if (History.HasSuspects && none_of(Current.Globals, [&](const auto &G) {
        return G && Suspects.contains(G->Name) &&
               G.get() != Step.Before.find(&G - Current.Globals.data());
      }))
    return;
  Step.After = Current;
  History.Steps.push_back(std::move(Step));
}

void MiscompileAuditor::report() {
  Self.Crash->InAudit = true;
  History.Output = Lowering.lowerModule(Current);
  send("refinement", interp::searchHistory(History));
}
