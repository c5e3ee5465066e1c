// Parses llc's flags, and reads and prepares IR or MIR as llc does.

#ifndef PASSLENS_DRIVER_LLCMODULE_H
#define PASSLENS_DRIVER_LLCMODULE_H

#include "compat/MIRParser.h"
#include "driver/LoadedModule.h"

namespace passlens {

class LlcModule : public LoadedModule {
public:
  void run(const json::Object &Job) override;
  const char *toolName() const override { return "llc"; }

  /// This is empty for an input of IR. As in llc, it has read only the module's
  /// IR, and reads the machine functions once the pipeline has been built.
  std::optional<compat::MIRReader> MIR;
  Triple TargetTriple;

private:
  json::Array parseFlags(const json::Object &Fields) override;
  bool printDiagnostic(const DiagnosticInfo &Diagnostic) const override;
  std::optional<std::string> chooseLayout(StringRef WrittenTriple,
                                          StringRef WrittenLayout) override;
  void readAsTool(const std::string &Source, const std::string &Name) override;
  bool read(std::string Source, const std::string &Name, bool FindLcssa,
            json::Object &Loaded) override;
  void prepareToRun() override;

  bool parseIRInMIR(const std::string &Source, const std::string &Name);
  /// Adds the errors of the machine functions to the protocol's LoadResult, and
  /// returns whether there are none. No pipeline can run on this module then.
  bool checkMachineFunctions(const std::string &Source, json::Object &Loaded);

  bool IsMIR = false;
  /// Debug info for CodeView names the output file.
  std::string OutputName;
};

} // namespace passlens

#endif
