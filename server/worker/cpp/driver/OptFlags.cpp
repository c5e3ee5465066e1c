// Parses and interprets opt's flags, and initializes LLVM as opt does.

#include "driver/OptFlags.h"
#include "compat/Opt.h"
#include "process/Channel.h"
#include "process/OutputCapture.h"
#include "llvm/InitializePasses.h"
#include "llvm/Support/TargetSelect.h"

using namespace passlens;

OptFlags &OptFlags::get() {
  static OptFlags &Instance = *new OptFlags;
  return Instance;
}

OptFlags::OptFlags() {
  for (StringRef Level : {"O0", "O1", "O2", "O3", "Os", "Oz"})
    Levels[Level] = std::make_unique<Switch>(
        Level, cl::desc("Run the default pipeline of this level"));
  for (StringRef Name :
       {"passes-ep-peephole", "passes-ep-late-loop-optimizations",
        "passes-ep-loop-optimizer-end", "passes-ep-scalar-optimizer-late",
        "passes-ep-cgscc-optimizer-late", "passes-ep-vectorizer-start",
        "passes-ep-vectorizer-end", "passes-ep-pipeline-start",
        "passes-ep-pipeline-early-simplification", "passes-ep-optimizer-early",
        "passes-ep-optimizer-last",
        "passes-ep-full-link-time-optimization-early",
        "passes-ep-full-link-time-optimization-last"})
    ExtensionPoints[Name] = std::make_unique<Text>(
        Name, cl::desc("Passes for this extension point of default pipelines"));

  if (!cl::getRegisteredOptions().count("preserve-ll-uselistorder")) {
    TextUseLists = new Switch("preserve-ll-uselistorder",
                              cl::desc("Keep the order of uses in text"));
    BitcodeUseLists = new Switch("preserve-bc-uselistorder", cl::init(true),
                                 cl::desc("Keep the order of uses in bitcode"));
  }
  for (cl::Option *Flag : std::initializer_list<cl::Option *>{
           &ForceLegacy, &LoopFusion, &ProfileCheck,
           std::addressof(EnabledBuiltins),
           ExtensionPoints["passes-ep-vectorizer-end"].get()})
    if (!compat::optHasFlag(Flag->ArgStr))
      Flag->removeArgument();

  for (cl::Option *Flag : registeredFlags())
    if (!OtherFlags.count(Flag) && Flag != std::addressof(LegacyPasses))
      OwnFlags.push_back(Flag);
  OtherFlags = {};
}

void OptFlags::unregister() {
  for (cl::Option *Flag : OwnFlags)
    Flag->removeArgument();
  LegacyPasses.removeArgument();
  PassRegistry::getPassRegistry()->removeRegistrationListener(
      &LegacyPasses.getParser());
}

void OptFlags::parse(ArrayRef<std::string> Arguments) {
  ToolFlags::parse("opt", Arguments);
  if (!LegacyPasses.empty() && !usesLegacyManager())
    rejectLegacySpelling();
  if (!usesLegacyManager() && legacy::debugPassSpecified())
    reject("flags", "-debug-pass is for the legacy pass manager; "
                    "use -debug-pass-manager");
}

/// opt keeps the legacy pass manager for the IR passes of code generation.
static bool staysOnLegacyManager(StringRef Pass) {
  auto AnyOf = [](StringRef Words, function_ref<bool(StringRef)> Test) {
    return any_of(split(Words, ' '), Test);
  };
  auto Is = [&](StringRef Word) { return Pass == Word; };
  if (AnyOf(
          "amdgpu-always-inline amdgpu-image-intrinsic-opt "
          "amdgpu-lower-kernel-attributes amdgpu-printf-runtime-binding "
          "amdgpu-promote-alloca amdgpu-promote-alloca-to-vector "
          "amdgpu-propagate-attributes-early amdgpu-propagate-attributes-late "
          "amdgpu-simplifylib amdgpu-unify-metadata amdgpu-usenative "
          "nvvm-intr-range nvvm-reflect",
          Is))
    return false;
  if (Pass.contains('-') &&
      AnyOf("aarch64 amdgcn amdgpu arm avr bpf dxil gcn hexagon lanai mips "
            "nvptx nvvm polly ppc riscv si systemz thumb2 wasm x86 xcore",
            [&](StringRef Word) { return Pass.split('-').first == Word; }))
    return true;
  return Pass.contains("-eh-prepare") ||
         AnyOf(
             "atomic-expand callbrprepare codegenprepare cost-model "
             "dot-regions dot-regions-only expand-fp expand-ir-insts "
             "expand-large-div-rem expand-large-fp-convert expand-memcmp "
             "expand-reductions expandvp fix-irreducible generic-to-nvvm "
             "global-merge indirectbr-expand inline-asm-prepare "
             "interleaved-access "
             "interleaved-load-combine jmc-instrumenter loop-reduce "
             "lower-amx-intrinsics lower-amx-type mve-tail-predication "
             "polyhedral-info pre-isel-intrinsic-lowering "
             "print-polyhedral-info replace-with-veclib safe-stack scalarizer "
             "select-optimize structurizecfg unreachableblockelim "
             "verify-safepoint-ir view-regions view-regions-only",
             Is);
}

bool OptFlags::usesLegacyManager() const {
  return !Passes.getNumOccurrences() &&
         (ForceLegacy || any_of(LegacyPasses, [](const PassInfo *Info) {
            return staysOnLegacyManager(Info->getPassArgument());
          }));
}

json::Array OptFlags::legacyPassNames() const {
  json::Array Names;
  for (const PassInfo *Info : LegacyPasses)
    Names.push_back(text(Info->getPassArgument()));
  return Names;
}

void OptFlags::rejectLegacySpelling() const {
  finish("rejected",
         json::Object{{"what", "legacy_spelling"},
                      {"message", "the new pass manager takes passes in "
                                  "-passes=, and not as flags"},
                      {"passes", legacyPassNames()}});
}

std::string OptFlags::pipeline() const {
  for (const auto &Level : Levels)
    if (*Level.second)
      return ("default<" + Level.first() + ">").str();
  return Passes;
}

StringRef OptFlags::extensionPoint(StringRef Name) const {
  return *ExtensionPoints.at(("passes-ep-" + Name).str());
}

std::optional<PGOOptions> OptFlags::profileOptions() const {
  bool Plain = ProfileAction != PGOOptions::NoAction || ProfilingDebugInfo ||
               PseudoProbes || !MemoryProfile.empty();
  if (!Plain && ContextAction == PGOOptions::NoCSAction)
    return std::nullopt;

  PGOOptions P = compat::emptyProfileOptions();
  P.Action = ProfileAction;
  P.CSAction = ContextAction;
  P.MemoryProfile = MemoryProfile;
  if (Plain)
    P.ColdOptType = ColdFunctions;
  if (P.Action == PGOOptions::NoAction) {
    P.DebugInfoForProfiling = ProfilingDebugInfo;
    P.PseudoProbeForProfiling = PseudoProbes;
  } else {
    P.ProfileFile = ProfileFile;
    P.DebugInfoForProfiling = P.Action == PGOOptions::SampleUse;
  }
  if (!Plain || P.Action == PGOOptions::IRUse ||
      P.Action == PGOOptions::SampleUse)
    P.ProfileRemappingFile = ProfileRemapping;

  if (P.CSAction == PGOOptions::NoCSAction)
    return P;
  if (P.Action == PGOOptions::IRInstr || P.Action == PGOOptions::SampleUse)
    reject("flags", "-cspgo-kind does not go with this -pgo-kind");
  if (P.CSAction == PGOOptions::CSIRUse && !Plain)
    reject("flags", "this -cspgo-kind needs -pgo-kind=pgo-instr-use-pipeline");
  if (P.CSAction == PGOOptions::CSIRInstr) {
    if (ContextProfile.empty())
      reject("flags", "this -cspgo-kind needs -cs-profilegen-file");
    P.CSProfileGenFile = ContextProfile;
  }
  return P;
}

void passlens::rejectAsOpt(StringRef What, const Twine &Message) {
  errs() << "opt: " << Message << "\n";
  rejectWithStream(What, Message);
}

void passlens::initializeLLVM() {
  compat::registerCodeGenFlags();
  OptFlags::get();

  InitializeAllTargets();
  InitializeAllTargetMCs();
  InitializeAllAsmPrinters();
  InitializeAllAsmParsers();

  // Each registered legacy pass becomes a flag, so the set must be opt's.
  PassRegistry &Registry = *PassRegistry::getPassRegistry();
  for (auto *Initialize : {initializeAnalysis,
                           initializeAtomicExpandLegacyPass,
                           initializeCodeGenPrepareLegacyPassPass,
                           initializeCore,
                           initializeDwarfEHPrepareLegacyPassPass,
                           initializeExpandReductionsPass,
                           initializeGlobalMergePass,
                           initializeIPO,
                           initializeIndirectBrExpandLegacyPassPass,
                           initializeInstCombine,
                           initializeInterleavedAccessPass,
                           initializeInterleavedLoadCombinePass,
                           initializeJMCInstrumenterPass,
                           initializePostInlineEntryExitInstrumenterPass,
                           initializePreISelIntrinsicLoweringLegacyPassPass,
                           initializeReplaceWithVeclibLegacyPass,
                           initializeSafeStackLegacyPassPass,
                           initializeScalarOpts,
                           initializeScalarizeMaskedMemIntrinLegacyPassPass,
                           initializeSelectOptimizePass,
                           initializeSjLjEHPreparePass,
                           initializeTarget,
                           initializeTransformUtils,
                           initializeUnreachableBlockElimLegacyPassPass,
                           initializeVectorization,
                           initializeWasmEHPreparePass,
                           initializeWinEHPreparePass,
                           initializeWriteBitcodePassPass,
                           compat::initializeLegacyPasses})
    Initialize(Registry);
}
