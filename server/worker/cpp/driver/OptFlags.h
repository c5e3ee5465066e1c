// Defines the flags of the opt program that are not in LLVM's libraries.

#ifndef PASSLENS_DRIVER_OPTFLAGS_H
#define PASSLENS_DRIVER_OPTFLAGS_H

#include "driver/ToolFlags.h"
#include "llvm/IR/LegacyPassNameParser.h"

namespace passlens {

struct OptFlags : ToolFlags {
  /// Registers the flags on the first call.
  static OptFlags &get();
  /// Rejects what opt rejects. A process can call this only once.
  void parse(ArrayRef<std::string> Arguments);
  /// Leaves only the flags of ToolFlags, so that llc can register its own.
  void unregister();
  /// Returns whether opt would run LegacyPasses on the legacy pass manager.
  bool usesLegacyManager() const;
  /// Rejects LegacyPasses, which the new pass manager does not take.
  [[noreturn]] void rejectLegacySpelling() const;
  json::Array legacyPassNames() const;
  /// Returns the pipeline of `-passes` or `-O2`, also from a response file.
  std::string pipeline() const;
  std::optional<PGOOptions> profileOptions() const;
  /// Returns the pipeline of `-passes-ep-NAME`.
  StringRef extensionPoint(StringRef Name) const;
  bool keepsTextUseLists() const { return TextUseLists && *TextUseLists; }
  bool keepsBitcodeUseLists() const {
    return !BitcodeUseLists || *BitcodeUseLists;
  }
  CodeGenOptLevel codeGenLevel() const {
    return static_cast<CodeGenOptLevel>(CodeGenLevel.getValue());
  }

private:
  /// This is initialized first, so it has the flags that are not opt's own.
  DenseSet<cl::Option *> OtherFlags = registeredFlags();
  std::vector<cl::Option *> OwnFlags;

public:
  cl::list<const PassInfo *, bool, PassNameParser> LegacyPasses{
      cl::desc("Passes of the legacy pass manager")};
  Switch ForceLegacy{
      "bugpoint-enable-legacy-pm",
      cl::desc("Run passes given as flags on the legacy manager")};
  Switch RunTwice{"run-twice", cl::desc("Run the legacy passes a second time")};
  Text AAPipeline{"aa-pipeline", cl::init("default"),
                  cl::desc("The alias analyses to ask, in order")};
  Switch PrintPasses{"print-passes", cl::desc("List all passes, and stop")};
  Switch TrustPrintedPipeline{
      "disable-pipeline-verification",
      cl::desc("Do not parse what -print-pipeline-passes printed")};
  Switch NoUnrolling{"disable-loop-unrolling",
                     cl::desc("Keep default pipelines from unrolling loops")};
  Switch LoopFusion{"enable-loopfusion",
                    cl::desc("Add loop fusion to default pipelines")};
  Text Layout{"data-layout", cl::desc("Replace the module's data layout")};
  cl::opt<unsigned> CodeGenLevel{
      "codegen-opt-level", cl::desc("The target machine's optimisation level")};
  Texts DisabledBuiltins{"disable-builtin",
                         cl::desc("Do not treat this function as a builtin")};
  Texts EnabledBuiltins{"enable-builtin",
                        cl::desc("Treat this function as a builtin")};
  Switch NoTypeMap{"disable-debug-info-type-map",
                   cl::desc("Do not merge debug types by identifier")};
  Switch NoDebugUpgrade{"disable-upgrade-debug-info",
                        cl::desc("Keep debug info that is old or broken")};
  Switch StripDebug{"strip-debug", cl::desc("Remove debug info first")};
  Switch StripNamedMetadata{"strip-named-metadata",
                            cl::desc("Remove named metadata first")};

  Switch ProfileCheck{
      "enable-profcheck",
      cl::desc("Inject branch weights, and check them at the end")};
  Switch Debugify{"enable-debugify",
                  cl::desc("Invent debug info, and check it at the end")};
  Switch DebugifyEach{
      "debugify-each",
      cl::desc("Invent and check debug info around every pass")};
  Text DebugifyExport{"debugify-export",
                      cl::desc("A file for -debugify-each's statistics")};
  Switch CheckDebugInfo{"verify-debuginfo-preserve",
                        cl::desc("Check at the end that debug info survived")};
  Switch CheckDebugInfoEach{
      "verify-each-debuginfo-preserve",
      cl::desc("Check that debug info survives each pass")};
  Text DebugInfoReport{"verify-di-preserve-export",
                       cl::desc("A file for the debug info that was lost")};

  Switch Force{"f", cl::desc("Write bitcode even to a terminal")};
  Switch NoOutput{"disable-output", cl::desc("Do not write the module")};
  Switch Assembly{"S", cl::desc("Write the module as text")};
  Switch Summary{"module-summary",
                 cl::desc("Add a summary index to the output")};
  Switch ModuleHash{"module-hash", cl::desc("Add a hash to the bitcode")};
  Switch ThinLTO{"thinlto-bc", cl::desc("Write bitcode for ThinLTO")};
  Switch SplitLTOUnit{"thinlto-split-lto-unit",
                      cl::desc("Split the module for ThinLTO")};
  Switch UnifiedLTO{"unified-lto", cl::desc("Use the unified LTO pipelines")};
  Text ThinLinkFile{"thin-link-bitcode-file",
                    cl::desc("A file for the thin link's bitcode")};
  /// These are null if LLVM's writers define the flags themselves.
  Switch *TextUseLists = nullptr, *BitcodeUseLists = nullptr;

private:
  OptFlags();

  cl::opt<PGOOptions::PGOAction> ProfileAction{
      "pgo-kind", cl::init(PGOOptions::NoAction),
      cl::desc("How default pipelines use profiles"),
      cl::values(
          clEnumValN(PGOOptions::NoAction, "nopgo", "Not at all"),
          clEnumValN(PGOOptions::IRInstr, "pgo-instr-gen-pipeline",
                     "Instrument"),
          clEnumValN(PGOOptions::IRUse, "pgo-instr-use-pipeline", "Use counts"),
          clEnumValN(PGOOptions::SampleUse, "pgo-sample-use-pipeline",
                     "Use samples"))};
  cl::opt<PGOOptions::CSPGOAction> ContextAction{
      "cspgo-kind", cl::init(PGOOptions::NoCSAction),
      cl::desc("How default pipelines use context-sensitive profiles"),
      cl::values(clEnumValN(PGOOptions::NoCSAction, "nocspgo", "Not at all"),
                 clEnumValN(PGOOptions::CSIRInstr, "cspgo-instr-gen-pipeline",
                            "Instrument"),
                 clEnumValN(PGOOptions::CSIRUse, "cspgo-instr-use-pipeline",
                            "Use counts"))};
  cl::opt<PGOOptions::ColdFuncOpt> ColdFunctions{
      "pgo-cold-func-opt", cl::init(PGOOptions::ColdFuncOpt::Default),
      cl::desc("The attribute for functions that the profile finds cold"),
      cl::values(
          clEnumValN(PGOOptions::ColdFuncOpt::Default, "default", "None"),
          clEnumValN(PGOOptions::ColdFuncOpt::OptSize, "optsize", ""),
          clEnumValN(PGOOptions::ColdFuncOpt::MinSize, "minsize", ""),
          clEnumValN(PGOOptions::ColdFuncOpt::OptNone, "optnone", ""))};
  Text ProfileFile{"profile-file", cl::desc("The profile to read or write")};
  Text MemoryProfile{"memory-profile-file", cl::desc("The memory profile")};
  Text ContextProfile{"cs-profilegen-file",
                      cl::desc("The context-sensitive profile to write")};
  Text ProfileRemapping{"profile-remapping-file",
                        cl::desc("How the profile's symbols were renamed")};
  Switch ProfilingDebugInfo{"debug-info-for-profiling",
                            cl::desc("Add the debug info that sampling needs")};
  Switch PseudoProbes{"pseudo-probe-for-profiling",
                      cl::desc("Add pseudo probes for sampling")};

  StringMap<std::unique_ptr<Switch>> Levels;
  StringMap<std::unique_ptr<Text>> ExtensionPoints;
};

/// Registers targets, legacy passes and flags, as opt does.
void initializeLLVM();

/// Prints "opt: Message" as opt would, and rejects the request.
[[noreturn]] void rejectAsOpt(StringRef What, const Twine &Message);

} // namespace passlens

#endif
