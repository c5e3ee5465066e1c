// The passes and analyses of the loaded plugins. LLVM keeps no list of them.

#ifndef PASSLENS_PASSES_PLUGINREGISTRY_H
#define PASSLENS_PASSES_PLUGINREGISTRY_H

#include "passes/IRUnit.h"

namespace passlens {

struct PluginPass {
  /// The path of its plugin.
  std::string Plugin;
  /// As a pipeline spells it, without parameters.
  std::string Name;
  passlens::Level Level;
  /// Empty if the name stands for several passes.
  std::string Class;
  /// Those that were found. It may take others.
  std::vector<std::string> Parameters = {};
};

struct PluginAnalysis {
  std::string Plugin;
  std::string Class;
  passlens::Level Level;
  /// The X of its `require<X>` or `print<X>`, or empty.
  std::string Name = {};
  bool CanBeRequired = false;
  /// The pass that prints it, or null.
  const PluginPass *Printer = nullptr;
};

class PluginRegistry {
public:
  /// Empty until take() has been called.
  static const PluginRegistry &get();
  /// Asks the plugins in copies of this process, so that a question which
  /// crashes a plugin or changes its state does no harm.
  static void discover();

  /// The pipeline name of a plugin's class, or empty.
  StringRef nameOfClass(StringRef Class) const { return Names.lookup(Class); }

  std::vector<PluginPass> Passes;
  std::vector<PluginAnalysis> Analyses;

private:
  void findPrinters();

  StringMap<StringRef> Names;
};

/// Passes of level L, inside the adaptors that a pipeline of level In needs.
std::string wrapInAdaptors(const Twine &Passes, Level L, Level In);

} // namespace passlens

#endif
