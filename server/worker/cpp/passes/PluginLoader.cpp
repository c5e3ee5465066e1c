// Loads pass plugins in an order in which their symbols resolve.

#include "passes/PluginLoader.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/Object/ObjectFile.h"
#include <link.h>

using namespace passlens;

static std::vector<PassPlugin> LoadedPlugins;
static std::vector<std::string> LatePlugins;

/// Returns a library of another LLVM version that the plugin links to, such as
/// `libLLVM.so.19.1` or `libLLVM-19.so`. Loading it beside ours would make the
/// plugin pass objects of one LLVM to the other.
static std::optional<std::string> foreignLibrary(const std::string &Path) {
  auto File = expectedToOptional(object::ObjectFile::createObjectFile(Path));
  if (!File)
    return std::nullopt;
  for (const object::SectionRef &Section : File->getBinary()->sections()) {
    if (expectedToOptional(Section.getName()) != StringRef(".dynstr"))
      continue;
    StringRef Names = expectedToOptional(Section.getContents()).value_or("");
    for (StringRef Name : split(Names, '\0')) {
      size_t Suffix = Name.find(".so");
      if (!Name.starts_with("libLLVM") || Suffix == StringRef::npos)
        continue;
      StringRef Version = Name;
      if (!Version.consume_front("libLLVM-"))
        Version = Name.substr(Suffix + strlen(".so."));
      unsigned Major;
      if (!Version.consumeInteger(10, Major) && Major != LLVM_VERSION_MAJOR)
        return Name.str();
    }
  }
  return std::nullopt;
}

/// Returns the loader's error message, if it fails.
static std::optional<std::string> load(const std::string &Path) {
  if (std::optional<std::string> Library = foreignLibrary(Path))
    return "'" + Path + "' links to " + *Library;
  Expected<PassPlugin> Plugin = PassPlugin::Load(Path);
  if (Plugin) {
    LoadedPlugins.push_back(*Plugin);
    return std::nullopt;
  }
  std::string Message = toString(Plugin.takeError());
  StringRef Symbol = StringRef(Message).split("undefined symbol: ").second;
  return Message.substr(0, Message.size() - Symbol.size()) +
         demangle(Symbol.split(',').first);
}

Error passlens::loadPlugins(ArrayRef<char *> Paths) {
  std::vector<std::string> Waiting(Paths.begin(), Paths.end());
  for (bool IsRetry = false; !Waiting.empty(); IsRetry = true) {
    std::vector<std::string> Failed, Messages;
    for (const std::string &Path : Waiting)
      if (std::optional<std::string> Message = load(Path)) {
        Failed.push_back(Path);
        Messages.push_back(*Message);
      } else if (IsRetry) {
        LatePlugins.push_back(Path);
      }
    if (Failed.size() == Waiting.size()) {
      // A symbol may be missing only because another plugin did not load.
      auto Cause = find_if_not(Messages, [](StringRef Message) {
        return Message.contains("undefined symbol");
      });
      return createStringError(Cause == Messages.end() ? Messages.front()
                                                       : *Cause);
    }
    Waiting = std::move(Failed);
  }
  return Error::success();
}

ArrayRef<std::string> passlens::latePlugins() { return LatePlugins; }

ArrayRef<PassPlugin> passlens::loadedPlugins() { return LoadedPlugins; }

// dladdr would also search for the nearest symbol, which takes far longer.
bool passlens::isFromPlugin(StringRef Class) {
  auto HoldsName = [](dl_phdr_info *Object, size_t, void *Name) -> int {
    auto IsObject = [&](const PassPlugin &Plugin) {
      return Plugin.getFilename() == Object->dlpi_name;
    };
    auto Holds = [&](const auto &Segment) {
      uintptr_t Start = Object->dlpi_addr + Segment.p_vaddr;
      return Segment.p_type == PT_LOAD &&
             uintptr_t(Name) - Start < Segment.p_memsz;
    };
    return any_of(LoadedPlugins, IsObject) &&
           any_of(ArrayRef(Object->dlpi_phdr, Object->dlpi_phnum), Holds);
  };
  return !LoadedPlugins.empty() &&
         dl_iterate_phdr(HoldsName, const_cast<char *>(Class.data()));
}
