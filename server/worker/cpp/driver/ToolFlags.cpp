// Parses the command line of opt or llc.

#include "driver/ToolFlags.h"
#include "process/FileAccess.h"
#include "process/OutputCapture.h"

using namespace passlens;

void ToolFlags::parse(const char *Tool, ArrayRef<std::string> Arguments) {
  // Some flags keep a reference to their argument.
  auto &Kept = *new std::vector<std::string>(Arguments);
  std::vector<const char *> Argv{Tool};
  for (const std::string &Argument : Kept)
    Argv.push_back(Argument.c_str());
  // LLVM reports a bad value on errs(), whichever stream it is given.
  if (!cl::ParseCommandLineOptions(Argv.size(), Argv.data(), "", &errs()))
    rejectWithStream("flags", takePrinted());

  for (const Texts *Paths :
       {std::addressof(Plugins), std::addressof(Libraries)})
    for (const std::string &Path : *Paths)
      noteRefusal("load_library", Path);
}

DenseSet<cl::Option *> passlens::registeredFlags() {
  DenseSet<cl::Option *> All(cl::getRegisteredOptions().size());
  for (auto &Entry : cl::getRegisteredOptions())
    All.insert(Entry.second);
  return All;
}
