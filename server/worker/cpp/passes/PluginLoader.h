// Loads pass plugins, and remembers them.

#ifndef PASSLENS_PASSES_PLUGINLOADER_H
#define PASSLENS_PASSES_PLUGINLOADER_H

#include "compat/LLVM.h"

namespace passlens {

/// Every later Managers offers their passes. A plugin that needs a symbol of a
/// later one is loaded after that.
Error loadPlugins(ArrayRef<char *> Paths);
/// Those that had to wait for a later one.
ArrayRef<std::string> latePlugins();
/// In the order of loading.
ArrayRef<PassPlugin> loadedPlugins();
/// Returns whether a plugin defines the class. Class must be the very string
/// that its name() returned, which lies in the library that defines it.
bool isFromPlugin(StringRef Class);

} // namespace passlens

#endif
