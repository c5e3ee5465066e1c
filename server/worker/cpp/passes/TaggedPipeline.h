// Tags each pass that LLVM built with the element of the pipeline text that it
// comes from. Class names cannot do that: they repeat, and many have no name.
//
// A marker inserted after each element shows which passes that element added.
// Each of those is wrapped in a forwarding pass with its own copy of the class
// name, whose address identifies the pass to instrumentation callbacks.

#ifndef PASSLENS_PASSES_TAGGEDPIPELINE_H
#define PASSLENS_PASSES_TAGGEDPIPELINE_H

#include "compat/PassManagers.h"
#include "passes/IRUnit.h"
#include "passes/PassEnv.h"
#include <deque>

namespace passlens {

constexpr unsigned NoElement = ~0U;

struct Element {
  StringRef Name;
  unsigned Parent;
  /// Elements are numbered in pre-order.
  SmallVector<unsigned, 0> Children;
};

enum class Role { Written, Member, Implicit, Epilogue };

/// Describes the place of a pass in the code generator.
struct CodeGenTraits {
  /// The pass may change machine functions, even if it is a module pass.
  bool UsesMachineCode = false;
  /// -verify-machineinstrs runs the machine verifier after this pass.
  bool IsVerifiedAfter = false;
  /// The code after this pass may have pseudo instructions that the machine
  /// verifier rejects, until finalize-isel has expanded them.
  bool PrecedesFinalizeISel = false;
  /// The machine function is freed after this pass.
  bool IsLast = false;
  bool EmitsAssembly = false;
};

/// Describes one pass object and where it comes from in the pipeline.
struct PassTag {
  unsigned Element;
  passlens::Role Role;
  /// This is the pipeline name, without parameters.
  std::string Name;
  bool IsLoopNestPass = false;
  bool UsesMemorySSA = false;
  /// This counts the passes in an adaptor, and is one for a plain pass.
  unsigned NumLeaves = 1;
  bool IsPlugin = false;
  /// This is the type-erased pass, or null if LLVM or a plugin hides it.
  const void *Object = nullptr;
  CodeGenTraits CodeGen = {};
  /// The pass is one of LLVM's legacy analyses, which do not change the IR.
  bool OnlyReads = false;

  bool isLoopAdaptor() const { return Name == "loop" || Name == "loop-mssa"; }
};

/// Receives the events of tagged passes that instrumentation does not report.
class TaggedPassListener {
public:
  virtual ~TaggedPassListener() = default;
  virtual bool shouldRun(const Function &F) = 0;
  virtual void loopNestPassed(const LoopNest &Nest) = 0;
  /// The pass has returned, so any later invalidation is the manager's.
  virtual void passReturned(const PreservedAnalyses &PA) = 0;
  /// These surround a pass whose manager, like Polly's, has no instrumentation.
  virtual void uninstrumentedPassBegins(const PassTag &T, StringRef Class,
                                        const IRUnit &U) = 0;
  virtual void uninstrumentedPassEnded(const PreservedAnalyses &PA) = 0;
};

class TaggedPipeline {
public:
  explicit TaggedPipeline(PassEnv &Env);

  /// Adds the pipeline's passes to MPM, all tagged.
  Error parse(ModulePassManager &MPM, StringRef Pipeline);
  /// Tags the passes at the end of MPM that have no tag yet.
  void tagRest(ModulePassManager &MPM, unsigned Element, Role R);
  /// Returns how many of MPM's passes precede top-level element number Count,
  /// or nothing if LLVM inferred an adaptor around the pipeline.
  std::optional<size_t> passesBefore(ModulePassManager &MPM,
                                     unsigned Count) const;
  /// Class must be the very string that a pass or the instrumentation gave.
  /// Returns null for a pass that has no tag.
  const PassTag *tagOf(StringRef Class) const {
    return ByName.lookup(Class.data());
  }

  /// Returns the elements inside Parent, or the top-level ones for NoElement.
  ArrayRef<unsigned> childrenOf(unsigned Parent) const {
    return Parent == NoElement ? ArrayRef<unsigned>(TopLevel)
                               : ArrayRef<unsigned>(All[Parent].Children);
  }
  std::string nameOf(unsigned Element) const;
  /// Returns the element with this name, preferably the one at this position
  /// among its siblings.
  std::optional<unsigned> findElement(StringRef Name, unsigned Position) const;

  TaggedPassListener *Listener = nullptr;

private:
  template <typename ManagerT> void parseMarkers();
  void mark(const compat::PassList &Passes, unsigned Element);
  /// These three return the number of leaf passes.
  unsigned tagAll(const compat::PassList &Passes, unsigned Element, Role R);
  unsigned tag(compat::PassRef &Pass, unsigned Element, Role R);
  unsigned tagInside(compat::PassRef &Pass, PassTag &T, Role R);
  const PassTag &tagOnScop(const PassTag &Adaptor, unsigned Position,
                           StringRef Class);
  std::string split(StringRef Pipeline);

  PassEnv &Env;
  PassBuilder &PB;
  std::vector<Element> All;
  SmallVector<unsigned, 0> TopLevel;
  /// Elements refer to these, and so do some passes' parameters.
  std::deque<std::string> Texts;
  std::deque<PassTag> Tags;
  DenseMap<const char *, PassTag *> ByName;
};

bool isAdaptorClass(StringRef Class);
bool isManagerClass(StringRef Class);

} // namespace passlens

#endif
