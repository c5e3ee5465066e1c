#include "compat/Semantics.h"
#include "compat/Detect.h"
#include "llvm/Analysis/ScopedNoAliasAA.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/TypeBasedAliasAnalysis.h"
#include "llvm/IR/Instructions.h"
#include "llvm/TargetParser/Triple.h"

using namespace llvm;
using namespace passlens;

bool compat::hasSameSign(const ICmpInst &Compare) {
  return firstThatCompiles(Compare, ALT(It.hasSameSign()),
                           ALT(void(It), false));
}

bool compat::isLibraryFunction(const TargetLibraryInfo &Library,
                               const Function &F) {
  LibFunc Id;
  return firstThatCompiles(Library, ALT(It.getLibFunc(F, Id)),
                           ALT(It.getLibFunc(F) != NotLibFunc));
}

namespace {
/// The analyses that answer from metadata alone. They never use the query that
/// their interface asks for.
struct MetadataAA {
  template <typename ResultT = TypeBasedAAResult> static ResultT createTBAA() {
    if constexpr (std::is_constructible_v<ResultT, bool>)
      return ResultT(/*UsingTypeSanitizer=*/false);
    else
      return ResultT();
  }
  static MetadataAA &get() {
    static MetadataAA *Instance = new MetadataAA;
    return *Instance;
  }
  static MemoryLocation location(const AAMDNodes &Tags) {
    return MemoryLocation(nullptr, LocationSize::beforeOrAfterPointer(), Tags);
  }

  TargetLibraryInfoImpl NoLibrary{Triple()};
  TargetLibraryInfo Library{NoLibrary};
  AAResults Results{Library};
  SimpleAAQueryInfo Query{Results};
  TypeBasedAAResult TBAA = createTBAA();
  ScopedNoAliasAAResult Scopes;
};
} // namespace

bool compat::isNoAliasByMetadata(const AAMDNodes &A, const AAMDNodes &B) {
  MetadataAA &AA = MetadataAA::get();
  MemoryLocation First = AA.location(A), Second = AA.location(B);
  return AA.TBAA.alias(First, Second, AA.Query, nullptr) ==
             AliasResult::NoAlias ||
         AA.Scopes.alias(First, Second, AA.Query, nullptr) ==
             AliasResult::NoAlias;
}

bool compat::isImmutableByTBAA(const AAMDNodes &Access) {
  MetadataAA &AA = MetadataAA::get();
  return isNoModRef(AA.TBAA.getModRefInfoMask(AA.location(Access), AA.Query,
                                              /*IgnoreLocals=*/false));
}
