// Translates the IR into programs for the interpreter.

#ifndef PASSLENS_INTERPRETER_LOWER_H
#define PASSLENS_INTERPRETER_LOWER_H

#include "interpreter/Program.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/StringSaver.h"
#include <deque>

namespace passlens::interp {

/// Lowers any number of states of one module, and must outlive their programs.
/// A global has the same symbol in all of them. Whatever the interpreter does
/// not model becomes an operation that ends an execution without a result.
class Lowering {
public:
  Lowering(const Module &M, const TargetLibraryInfoImpl &Library);

  /// Lowers the whole module. What equals its counterpart in Earlier is shared.
  Program lowerModule(const Program &Earlier = {});
  /// Lowers one global again, and those that it uses which P lacks.
  void update(Program &P, const GlobalObject &G);
  SymbolId symbol(const GlobalValue &G);
  /// Returns the value of a constant without globals or expressions in it.
  std::optional<Lanes> literal(const Constant &C);

private:
  friend class FunctionLowering;

  const ValueType *type(Type *T);
  void flatten(Type *T, uint64_t Offset, ValueType &Out);
  bool appendLiteral(const Constant &C, Lanes &Out);
  void lowerFunction(const Function &F, LoweredGlobal &Out);
  void lowerVariable(const GlobalVariable &V, LoweredGlobal &Out);
  void writeInitializer(const Constant &C, uint64_t Offset, LoweredGlobal &Out);
  SymbolId use(const GlobalValue &G, LoweredGlobal &User);

  const CallAttributes *attributes(AttributeList List, unsigned NumArguments);
  const ValueAttributes *attributes(AttributeSet Set, StringRef &Unsupported);
  void readFunctionAttribute(Attribute A, CallAttributes &Out);
  void readMetadata(const Instruction &I, Op &Out);
  AliasClass aliasClass(const AAMDNodes &Nodes);

  const Module &M;
  const DataLayout &Layout;
  TargetLibraryInfo Library;
  /// A flag of `opt` lets the loop vectorizer reorder floating-point
  /// operations.
  bool MayReorderFloats;
  ModuleFacts Facts;

  BumpPtrAllocator Allocator;
  UniqueStringSaver Strings{Allocator};
  StringMap<SymbolId> NamedSymbols;
  DenseMap<const GlobalValue *, SymbolId> UnnamedSymbols;
  std::vector<StringRef> SymbolNames;
  /// These globals are used by what was just lowered.
  SmallVector<const GlobalObject *> Pending;
  DenseMap<Type *, std::unique_ptr<ValueType>> Types;
  DenseMap<std::pair<AttributeList, unsigned>, std::unique_ptr<CallAttributes>>
      AttributeLists;
  std::deque<ValueAttributes> ValueAttributeSets;
  DenseMap<uint64_t, const ValueAttributes *> MetadataSets;
  DenseMap<AAMDNodes, AliasClass> AliasClasses;
  SmallVector<StringRef> MetadataNames;
};

/// Returns what the intrinsic or the library function with this name does.
Opcode intrinsicNamed(StringRef BaseName);
Opcode libraryFunctionNamed(StringRef Name);

} // namespace passlens::interp

#endif
