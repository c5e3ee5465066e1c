// The words in a loaded plugin that may name its passes or their parameters.
//
// A plugin registers functions that accept or refuse a name, and no list of
// names. So the names are looked for where the compiler put them. Most of the
// words found are no names, and only the plugin can tell which are.

#ifndef PASSLENS_PASSES_PLUGINSTRINGS_H
#define PASSLENS_PASSES_PLUGINSTRINGS_H

#include "passes/PluginLoader.h"

namespace passlens {

/// Each list is sorted, shortest first.
struct PluginStrings {
  /// What the plugin holds as strings, or compares text with.
  std::vector<std::string> Whole;
  /// Those, and the names that the plugin may put together from them.
  std::vector<std::string> Names;
};

PluginStrings findPluginStrings(const PassPlugin &Plugin);

} // namespace passlens

#endif
