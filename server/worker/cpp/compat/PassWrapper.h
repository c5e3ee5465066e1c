// Wraps and unwraps type-erased passes. No other code knows how LLVM erases
// their type, and this file must not be included outside compat/.

#ifndef PASSLENS_COMPAT_PASSWRAPPER_H
#define PASSLENS_COMPAT_PASSWRAPPER_H

#include "compat/PassManagers.h"

namespace passlens::compat {

/// Compilers spell template arguments differently, so those are left out.
inline bool isSameClass(StringRef A, StringRef B) {
  return A.split('<').first == B.split('<').first;
}

/// Returns the pass behind a type-erased one that is known to be a PassT.
template <typename PassT, typename IRUnitT, typename ManagerT,
          typename... ExtraT>
PassT &unwrapPass(detail::PassConcept<IRUnitT, ManagerT, ExtraT...> &Pass) {
  using Model = detail::PassModel<IRUnitT, PassT, ManagerT, ExtraT...>;
  return static_cast<Model &>(Pass).Pass;
}

template <typename PassT, typename ConceptT> PassT *passAs(ConceptT &Pass) {
  return isSameClass(Pass.name(), PassT::name()) ? &unwrapPass<PassT>(Pass)
                                                 : nullptr;
}

template <typename IRUnitT>
constexpr bool HasInstrumentation =
    is_one_of<IRUnitT, Module, LazyCallGraph::SCC, Function, LoopNest,
              Loop>::value;

template <typename IRUnitT, typename ManagerT, typename... ExtraT>
class PassWrapper final
    : public detail::PassConcept<IRUnitT, ManagerT, ExtraT...> {
public:
  using Owner =
      std::unique_ptr<detail::PassConcept<IRUnitT, ManagerT, ExtraT...>>;

  PassWrapper(Owner Pass, StringRef Name, std::unique_ptr<PassHooks> Hooks)
      : Pass(std::move(Pass)), Name(Name), Hooks(std::move(Hooks)) {}

  PreservedAnalyses run(IRUnitT &IR, ManagerT &AM, ExtraT... Extra) override {
    if (!Hooks->willRun(&IR))
      return PreservedAnalyses::all();
    PreservedAnalyses PA = Pass->run(IR, AM, Extra...);
    Hooks->returned(PA);
    if constexpr (!HasInstrumentation<IRUnitT>) {
      // The manager would do this too late to attribute it to this pass.
      AM.invalidate(IR, PA);
      Hooks->invalidated(PA);
    }
    return PA;
  }
  bool isRequired() const override { return Pass->isRequired(); }
  StringRef name() const override { return Name; }
  void printPipeline(raw_ostream &OS,
                     function_ref<StringRef(StringRef)> Names) override {
    Pass->printPipeline(OS, Names);
  }

private:
  Owner Pass;
  StringRef Name;
  std::unique_ptr<PassHooks> Hooks;
};

using ModulePassConcept = detail::PassConcept<Module, ModuleAnalysisManager>;
using CGSCCPassConcept = ModuleToPostOrderCGSCCPassAdaptor::PassConceptT;
using FunctionPassConcept = ModuleToFunctionPassAdaptor::PassConceptT;

PassContents contentsOf(ModulePassConcept &Pass);
PassContents contentsOf(CGSCCPassConcept &Pass);
PassContents contentsOf(FunctionPassConcept &Pass);
template <typename ConceptT> PassContents contentsOf(ConceptT &) { return {}; }
/// Returns the passes inside Polly's adaptor, if Pass is that.
std::optional<PassList> scopPassesOf(FunctionPassConcept &Pass);

template <typename IRUnitT, typename ManagerT, typename... ExtraT>
class TypedPassRef final : public PassRef {
  using Wrapper = PassWrapper<IRUnitT, ManagerT, ExtraT...>;

public:
  explicit TypedPassRef(typename Wrapper::Owner &Pass) : Pass(Pass) {}

  StringRef className() const override { return Pass->name(); }
  UnitKind unitKind() const override {
    return std::is_same_v<IRUnitT, Function>   ? UnitKind::Function
           : std::is_same_v<IRUnitT, LoopNest> ? UnitKind::LoopNest
                                               : UnitKind::Other;
  }
  const void *address() const override { return Pass.get(); }
  void print(raw_ostream &OS,
             function_ref<StringRef(StringRef)> NameOfClass) override {
    Pass->printPipeline(OS, NameOfClass);
  }
  PassContents contents() override { return contentsOf(*Pass); }
  std::optional<PassList> passesIfManager() override {
    if constexpr (HasInstrumentation<IRUnitT> &&
                  !std::is_same_v<IRUnitT, LoopNest>)
      if (auto *PM = passAs<PassManager<IRUnitT, ManagerT, ExtraT...>>(*Pass))
        return passesOf(*PM);
    return std::nullopt;
  }
  void wrap(StringRef ClassName, std::unique_ptr<PassHooks> Hooks) override {
    Pass.reset(new Wrapper(std::move(Pass), ClassName, std::move(Hooks)));
  }

private:
  typename Wrapper::Owner &Pass;
};

template <typename IRUnitT, typename ManagerT, typename... ExtraT>
std::unique_ptr<PassRef> referTo(
    std::unique_ptr<detail::PassConcept<IRUnitT, ManagerT, ExtraT...>> &Pass) {
  return std::unique_ptr<PassRef>(
      new TypedPassRef<IRUnitT, ManagerT, ExtraT...>(Pass));
}

template <typename VectorT>
PassList referToEach(VectorT &Passes, PassList All = {}) {
  for (auto &Pass : Passes)
    All.push_back(referTo(Pass));
  return All;
}

} // namespace passlens::compat

#endif
