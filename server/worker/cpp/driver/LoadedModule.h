// Parses a tool's flags, and loads and verifies a module. OptModule and
// LlcModule have the steps in which the two tools differ.

#ifndef PASSLENS_DRIVER_LOADEDMODULE_H
#define PASSLENS_DRIVER_LOADEDMODULE_H

#include "compat/LLVM.h"
#include "llvm/AsmParser/SlotMapping.h"

namespace passlens {

class LoadedModule {
public:
  virtual ~LoadedModule() = default;

  /// Answers a Load request.
  void load(const json::Object &Fields, std::string Source);
  /// Answers a Run request on a valid module. It returns only if the job
  /// pauses.
  virtual void run(const json::Object &Job) = 0;
  virtual const char *toolName() const = 0;
  /// After an error diagnostic, llc fails only at its end. So does opt from
  /// LLVM 23 on.
  void exitIfErrorWasReported() const;

  std::unique_ptr<LLVMContext> Context;
  /// M is null unless passes may run on the module.
  std::unique_ptr<Module> M;
  /// TM is null if the module names no target that this LLVM has.
  std::unique_ptr<TargetMachine> TM;
  TargetOptions Options;
  std::unique_ptr<TargetLibraryInfoImpl> Library;
  /// If this is false, the module may have invalid debug info.
  bool UpgradesDebugInfo = true;
  /// This is what the tool would have printed by now.
  std::string Printed;
  /// Completes the file of -pass-remarks-output. No pass may run afterwards.
  std::function<void()> CloseRemarksFile;

protected:
  /// Parses the flags of a Load request, and returns those that are passes.
  virtual json::Array parseFlags(const json::Object &Fields) = 0;
  /// Returns false to leave the printing of a diagnostic to LLVM.
  virtual bool printDiagnostic(const DiagnosticInfo &) const { return false; }
  virtual std::optional<std::string> chooseLayout(StringRef WrittenTriple,
                                                  StringRef WrittenLayout) = 0;
  /// Reads the module with the tool's own error output, and ends where the tool
  /// would.
  virtual void readAsTool(const std::string &Source,
                          const std::string &Name) = 0;
  /// Reads the module, and adds its errors to the protocol's LoadResult.
  /// Returns whether passes may run.
  virtual bool read(std::string Source, const std::string &Name, bool FindLcssa,
                    json::Object &Loaded);
  /// Does what the tool does between verifying the module and running passes.
  virtual void prepareToRun() = 0;

  /// Returns the protocol's ParseError on failure.
  std::optional<json::Object> parse(const std::string &Source,
                                    const std::string &Name);
  std::unique_ptr<Module> parseAsTool(const std::string &Source,
                                      const std::string &Name,
                                      SMDiagnostic &Diagnostic);
  /// Returns whether passes may run.
  bool verify(json::Object &Loaded, bool FindLcssa, bool UpgradeDebug);
  void overrideTriple();

  bool MergesDebugTypes = false;

private:
  struct ErrorRecorder;

  /// Holds the input's metadata numbers until the module is verified.
  SlotMapping Written;
};

} // namespace passlens

#endif
