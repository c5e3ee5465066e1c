// Discovers the passes and analyses of plugins, which LLVM does not list.

#ifndef PASSLENS_PASSES_PLUGINREGISTRY_H
#define PASSLENS_PASSES_PLUGINREGISTRY_H

#include "passes/IRUnit.h"

namespace passlens {

struct PluginPass {
  /// This is the path of its plugin.
  std::string Plugin;
  /// The name has no parameters.
  std::string Name;
  passlens::Level Level;
  /// Class is empty if the name stands for several passes.
  std::string Class;
  /// The pass may take more parameters than were discovered.
  std::vector<std::string> Parameters = {};
};

struct PluginAnalysis {
  std::string Plugin;
  std::string Class;
  passlens::Level Level;
  /// This is the X of its `require<X>` or `print<X>`, or empty.
  std::string Name = {};
  bool CanBeRequired = false;
  /// Printer is null if no pass was found that prints the result.
  const PluginPass *Printer = nullptr;
};

class PluginRegistry {
public:
  /// The registry is empty until discover() has been called.
  static const PluginRegistry &get();
  /// Probes the plugins in forks, where a crash or a side effect does no harm.
  static void discover();

  /// Returns the pipeline name of a plugin's class, or else "".
  StringRef nameOfClass(StringRef Class) const { return Names.lookup(Class); }

  std::vector<PluginPass> Passes;
  std::vector<PluginAnalysis> Analyses;

private:
  void findPrinters();

  StringMap<StringRef> Names;
};

/// Wraps Passes of level L in the adaptors that a pipeline of level In needs.
std::string wrapInAdaptors(const Twine &Passes, Level L, Level In);

} // namespace passlens

#endif
