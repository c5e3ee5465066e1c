// Gives each instruction a unique debug line.

#include "trace/SyntheticLines.h"
#include "process/Channel.h"
#include "llvm/IR/DIBuilder.h"

using namespace passlens;

/// Holds the location that each synthetic line has replaced, or null.
static std::vector<const DILocation *> ReplacedLocations;

std::vector<Function *>
passlens::followedFunctions(Module &M, const json::Object &Follow) {
  std::optional<int64_t> Wanted = Follow.getInteger("function");
  std::vector<Function *> Followed;
  int64_t Position = 0;
  for (Function &F : M)
    if (!F.isDeclaration() && (!Wanted || *Wanted == Position++))
      Followed.push_back(&F);
  return Followed;
}

/// Adds locations without emitted debug info, as clang's -Rpass does.
void passlens::addSubprograms(Module &M, ArrayRef<Function *> Functions) {
  if (all_of(Functions, [](Function *F) { return F->getSubprogram(); }))
    return;
  DIBuilder Builder(M);
  DIFile *File = Builder.createFile("passlens", "");
  Builder.createCompileUnit(dwarf::DW_LANG_C, File, "passlens", true, "", 0, "",
                            DICompileUnit::NoDebug);
  DISubroutineType *Type =
      Builder.createSubroutineType(Builder.getOrCreateTypeArray({}));
  for (Function *F : Functions)
    if (!F->getSubprogram())
      F->setSubprogram(Builder.createFunction(File, F->getName(), "", File, 0,
                                              Type, 0, DINode::FlagZero,
                                              DISubprogram::SPFlagDefinition));
  Builder.finalize();
}

void passlens::numberLines(Module &M, ArrayRef<Function *> Functions) {
  addSubprograms(M, Functions);
  unsigned Line = FirstNumberedLine;
  for (Function *F : Functions)
    for (Instruction &I : instructions(*F)) {
      const DILocation *Old = I.getDebugLoc().get();
      ReplacedLocations.push_back(Old);
      DILocalScope *Scope = Old ? Old->getScope() : F->getSubprogram();
      I.setDebugLoc(DILocation::get(M.getContext(), Line++, 0, Scope,
                                    Old ? Old->getInlinedAt() : nullptr));
    }
}

LineChain passlens::numberedLines(const DILocation *At) {
  LineChain Lines;
  for (; At; At = At->getInlinedAt())
    if (unsigned Line = numberedLine(At))
      Lines.push_back(Line);
  return Lines;
}

json::Array passlens::sourcePositions(const DILocation *At) {
  json::Array Positions;
  for (; At; At = At->getInlinedAt()) {
    const DILocation *Real = At;
    if (size_t Index = At->getLine() - FirstNumberedLine; numberedLine(At))
      Real =
          Index < ReplacedLocations.size() ? ReplacedLocations[Index] : nullptr;
    if (Real && Real->getLine())
      Positions.push_back(
          json::Object{{"directory", text(Real->getDirectory())},
                       {"file", text(Real->getFilename())},
                       {"line", Real->getLine()},
                       {"column", Real->getColumn()}});
  }
  return Positions;
}
