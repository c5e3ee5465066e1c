// The questions about the meaning of IR whose spelling differs by version.

#ifndef PASSLENS_COMPAT_SEMANTICS_H
#define PASSLENS_COMPAT_SEMANTICS_H

namespace llvm {
struct AAMDNodes;
class Function;
class ICmpInst;
class TargetLibraryInfo;
} // namespace llvm

namespace passlens::compat {

bool hasSameSign(const llvm::ICmpInst &Compare);
/// Returns whether F has the name and the type of a function that LLVM knows.
bool isLibraryFunction(const llvm::TargetLibraryInfo &Library,
                       const llvm::Function &F);
/// Returns whether the metadata of two accesses says that they do not alias.
bool isNoAliasByMetadata(const llvm::AAMDNodes &A, const llvm::AAMDNodes &B);
bool isImmutableByTBAA(const llvm::AAMDNodes &Access);

} // namespace passlens::compat

#endif
