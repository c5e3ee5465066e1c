// Wraps LLVM's MIR parser, whose library a tree that has built only opt lacks.

#ifndef PASSLENS_COMPAT_MIRPARSER_H
#define PASSLENS_COMPAT_MIRPARSER_H

#include "compat/MachineIR.h"
#include "llvm/CodeGen/MIRParser/MIRParser.h"

namespace passlens::compat {

#ifdef PASSLENS_NO_MIRPARSER
constexpr bool HasMIRParser = false;
#else
constexpr bool HasMIRParser = true;
#endif

/// This has MIRParser's interface. Without the library, everything fails.
class MIRReader {
public:
  MIRReader(StringRef Source, StringRef Name, LLVMContext &Context,
            void (*PrepareFunction)(Function &)) {
    if constexpr (HasMIRParser)
      Parser = createMIRParser(MemoryBuffer::getMemBufferCopy(Source, Name),
                               Context, PrepareFunction)
                   .release();
  }

  std::unique_ptr<Module> parseIRModule(DataLayoutCallbackTy ChooseLayout) {
    if constexpr (HasMIRParser)
      return Parser ? Parser->parseIRModule(ChooseLayout) : nullptr;
    return nullptr;
  }
  /// Owner is a MachineModuleInfo or a module analysis manager. Returns true
  /// after an error.
  template <typename OwnerT>
  bool parseMachineFunctions(Module &M, OwnerT &Owner) {
    if constexpr (HasMIRParser)
      return Parser->parseMachineFunctions(M, Owner);
    return true;
  }

private:
  /// The parser lasts as long as the process.
  MIRParser *Parser = nullptr;
};

} // namespace passlens::compat

#endif
