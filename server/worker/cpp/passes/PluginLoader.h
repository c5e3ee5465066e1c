// Loads pass plugins, and remembers them.

#ifndef PASSLENS_PASSES_PLUGINLOADER_H
#define PASSLENS_PASSES_PLUGINLOADER_H

#include "compat/LLVM.h"

namespace passlens {

/// Loads the plugins for every PassEnv that is created later. A plugin
/// that needs a symbol of a later one is loaded after that one.
Error loadPlugins(ArrayRef<char *> Paths);
/// Returns the plugins that had to wait for a later one.
ArrayRef<std::string> latePlugins();
/// Returns the plugins in the order in which they were loaded.
ArrayRef<PassPlugin> loadedPlugins();
/// Returns whether a plugin defines the class. Class must be the very string
/// that its name() returned, which lies in the library that defines it.
bool isFromPlugin(StringRef Class);

} // namespace passlens

#endif
