// Hashes a function so that the result is the same in every process and version
// of LLVM. Value names and spellings that LLVM upgrades do not count.

#ifndef PASSLENS_TRACE_PORTABLEHASH_H
#define PASSLENS_TRACE_PORTABLEHASH_H

#include "trace/FastHasher.h"
#include "llvm/CodeGen/MachineFunction.h"

namespace passlens {

struct PortableHash {
  uint64_t Whole = 0;
  /// This covers only the blocks and the opcodes.
  uint64_t Opcodes = 0;
  unsigned Instructions = 0;
};

class PortableHasher {
public:
  PortableHash of(const Function &F);
  PortableHash of(const MachineFunction &MF);
  /// Covers the variables, the aliases and the declarations.
  PortableHash of(const Module &M);

private:
  uint64_t ofInstruction(const Instruction &I);
  uint64_t ofGlobal(const GlobalValue &G);
  uint64_t ofValue(const Value *V);
  uint64_t ofConstant(const Constant &C);
  uint64_t ofType(Type *T);
  uint64_t ofAttributes(AttributeList List);
  uint64_t ofAttachments(const Instruction &I);
  uint64_t ofMetadata(const Metadata *MD, unsigned Depth);

  /// Types and attributes live as long as their context.
  DenseMap<const void *, uint64_t> Lasting;
  /// This has the position of each local value, and the hash of each constant.
  DenseMap<const Value *, uint64_t> Values;
  SmallVector<StringRef> KindNames;
};

} // namespace passlens

#endif
