// Searches a plugin's binary for strings that may name passes or parameters.
//
// A plugin registers callbacks that accept or refuse a name, but no list of
// names. Most of the strings found are not names, and only those callbacks can
// tell which are.

#ifndef PASSLENS_PASSES_PLUGINSTRINGS_H
#define PASSLENS_PASSES_PLUGINSTRINGS_H

#include "passes/PluginLoader.h"

namespace passlens {

/// Each list is sorted, shortest first.
struct PluginStrings {
  /// The plugin contains these strings, or compares text with them.
  std::vector<std::string> Whole;
  /// This adds the names that the plugin may build from those strings.
  std::vector<std::string> Names;
};

PluginStrings findPluginStrings(const PassPlugin &Plugin);

} // namespace passlens

#endif
