// Ties each pass that LLVM built to the element of the pipeline text that it
// comes from. Class names cannot do that: they repeat, and many have no name.
//
// A mark after each element tells which passes that element added. Those are
// then wrapped in a pass that forwards everything. Each wrapper has a copy of
// the class name, whose address tells instrumentation's callbacks which it is.

#ifndef PASSLENS_PASSES_TAGGEDPIPELINE_H
#define PASSLENS_PASSES_TAGGEDPIPELINE_H

#include "compat/PassManagers.h"
#include "passes/IRUnit.h"
#include "passes/PassEnvironment.h"
#include <deque>

namespace passlens {

constexpr unsigned NoElement = ~0U;

struct Element {
  StringRef Name;
  unsigned Parent;
  /// The elements inside it. Their numbers count in pre-order.
  SmallVector<unsigned, 0> Children;
};

enum class Role { Written, Member, Implicit, OnTheFly, Epilogue };

/// What is known of one pass object.
struct PassTag {
  unsigned Element;
  passlens::Role Role;
  /// As a pipeline spells it, without parameters.
  std::string Name;
  bool IsLoopNestPass = false;
  /// For a loop adaptor.
  bool UsesMemorySSA = false;
  /// How many passes are inside it. One, for a pass.
  unsigned NumLeafPasses = 1;
  bool IsPlugin = false;
  /// The type-erased pass itself. Null if LLVM or a plugin hides it.
  const void *Object = nullptr;

  bool isLoopAdaptor() const { return Name == "loop" || Name == "loop-mssa"; }
};

/// Hears from tagged passes what instrumentation does not tell.
class TaggedPassListener {
public:
  virtual ~TaggedPassListener() = default;
  virtual bool shouldRun(const Function &F) = 0;
  virtual void loopNestPassed(const LoopNest &Nest) = 0;
  /// The pass is done. What is invalidated from now on is the manager's doing.
  virtual void passReturned(const PreservedAnalyses &PA) = 0;
  /// Around a pass whose manager has no instrumentation, as Polly's has none.
  virtual void uninstrumentedPassBegins(const PassTag &T, StringRef Class,
                                        const IRUnit &U) = 0;
  virtual void uninstrumentedPassEnded(const PreservedAnalyses &PA) = 0;
};

class TaggedPipeline {
public:
  explicit TaggedPipeline(PassEnvironment &Env);

  /// Adds the pipeline's passes to MPM, all tagged.
  Error parse(ModulePassManager &MPM, StringRef Pipeline);
  /// Tags the passes at the end of MPM that have no tag yet.
  void tagRest(ModulePassManager &MPM, unsigned Element, Role R);
  /// How many of MPM's passes come before top-level element number Count, if
  /// the elements so far are module passes as written.
  std::optional<size_t> passesBefore(ModulePassManager &MPM,
                                     unsigned Count) const;
  /// Class must be the very string that a pass or the instrumentation gave.
  /// Returns null for a pass that has no tag.
  const PassTag *tagOf(StringRef Class) const {
    return ByName.lookup(Class.data());
  }

  /// The elements inside Parent, or the top-level ones.
  ArrayRef<unsigned> childrenOf(unsigned Parent) const {
    return Parent == NoElement ? ArrayRef<unsigned>(TopLevel)
                               : ArrayRef<unsigned>(All[Parent].Children);
  }
  std::string nameOf(unsigned Element) const;

  TaggedPassListener *Listener = nullptr;

private:
  template <typename ManagerT> void acceptMarks();
  void mark(const compat::PassList &Passes, unsigned Element);
  /// These three return how many passes there are inside.
  unsigned tagAll(const compat::PassList &Passes, unsigned Element, Role R);
  unsigned tag(compat::PassRef &Pass, unsigned Element, Role R);
  unsigned tagInside(compat::PassRef &Pass, PassTag &T, Role R);
  const PassTag &tagOnScop(const PassTag &Adaptor, unsigned Position,
                           StringRef Class);
  std::string split(StringRef Pipeline);

  PassEnvironment &Env;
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
