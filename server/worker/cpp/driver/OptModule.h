// Parses opt's flags, and loads, verifies and prepares a module as opt does.

#ifndef PASSLENS_DRIVER_OPTMODULE_H
#define PASSLENS_DRIVER_OPTMODULE_H

#include "compat/LLVM.h"
#include "llvm/AsmParser/SlotMapping.h"

namespace passlens {

class OptModule {
public:
  /// Answers a Load request.
  void load(const json::Object &Fields, std::string Source);
  /// From LLVM 23 on, an error diagnostic makes opt fail only at its end.
  void exitIfErrorWasReported() const;

  std::unique_ptr<LLVMContext> Context;
  /// M is null unless passes may run on the module.
  std::unique_ptr<Module> M;
  /// TM is null if the module names no target that this LLVM has.
  std::unique_ptr<TargetMachine> TM;
  TargetOptions Options;
  std::unique_ptr<TargetLibraryInfoImpl> Library;
  /// This is what opt would have printed by now.
  std::string Printed;
  /// Completes the file of -pass-remarks-output. No pass may run afterwards.
  std::function<void()> CloseRemarksFile;

private:
  /// Reads the module with opt's own error output, and ends where opt would.
  void readAsOpt(const std::string &Source, const std::string &Name);
  /// Returns the protocol's ParseError on failure.
  std::optional<json::Object> parse(const std::string &Source,
                                    const std::string &Name);
  /// Returns whether passes may run.
  bool verify(json::Object &Loaded, bool FindLcssa, bool UpgradeDebug);
  void strip();
  void prepareTarget();

  /// Holds the input's metadata numbers until the module is verified.
  SlotMapping Written;
};

} // namespace passlens

#endif
