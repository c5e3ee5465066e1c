// Parses opt's flags, and reads and prepares a module as opt does.

#ifndef PASSLENS_DRIVER_OPTMODULE_H
#define PASSLENS_DRIVER_OPTMODULE_H

#include "driver/LoadedModule.h"

namespace passlens {

class OptModule : public LoadedModule {
public:
  void run(const json::Object &Job) override;
  const char *toolName() const override { return "opt"; }

private:
  json::Array parseFlags(const json::Object &Fields) override;
  std::optional<std::string> chooseLayout(StringRef WrittenTriple,
                                          StringRef WrittenLayout) override;
  void readAsTool(const std::string &Source, const std::string &Name) override;
  void prepareToRun() override;
  void strip();
  void prepareTarget();
};

} // namespace passlens

#endif
