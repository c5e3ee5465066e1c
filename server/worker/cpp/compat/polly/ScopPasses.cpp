// Makes the SCoP a level of the trace, up to LLVM 21.
//
// Polly's pass manager has no instrumentation, so each of its passes is wrapped
// in one that reports to the listener. LLVM's own callbacks stay silent, as
// they do in opt.

#include "compat/polly/Design.h"

#ifdef PASSLENS_SCOP_PASSES

#include "compat/PassWrapper.h"
#include "polly/ScopPass.h"

using namespace passlens;

namespace {
class ScopPassAnnouncer final : public compat::PassHooks {
public:
  ScopPassAnnouncer(Elements &Owner, const Tag &T, StringRef Class,
                    std::shared_ptr<std::string> RegionName, bool IsFirst)
      : Owner(Owner), T(T), Class(Class), RegionName(std::move(RegionName)),
        IsFirst(IsFirst) {}

  bool willRun(void *IR) override {
    auto &S = *static_cast<polly::Scop *>(IR);
    // Generating code renames the region.
    if (IsFirst)
      *RegionName = S.getRegion().getNameStr();
    Unit U;
    U.Level = Level::Other;
    U.Key = &S;
    U.F = &S.getFunction();
    U.Name = *RegionName;
    Owner.Listener->unannouncedPassBegins(T, Class, U);
    return true;
  }
  void returned(const PreservedAnalyses &PA) override {
    Owner.Listener->passReturned(PA);
  }
  void invalidated(const PreservedAnalyses &PA) override {
    Owner.Listener->unannouncedPassEnded(PA);
  }

private:
  Elements &Owner;
  const Tag &T;
  StringRef Class;
  std::shared_ptr<std::string> RegionName;
  bool IsFirst;
};
} // namespace

std::unique_ptr<compat::PassHooks>
passlens::announceScopPass(Elements &Owner, const Tag &T, StringRef Class,
                           std::shared_ptr<std::string> RegionName,
                           bool IsFirst) {
  return std::make_unique<ScopPassAnnouncer>(Owner, T, Class,
                                             std::move(RegionName), IsFirst);
}

std::optional<compat::PassList>
compat::scopPassesOf(FunctionPassConcept &Pass) {
  if (pollyNameOf(Pass.name()) != "scop")
    return std::nullopt;
  using Adaptor = polly::FunctionToScopPassAdaptor<polly::ScopPassManager>;
  return referToEach(unwrapPass<Adaptor>(Pass).Pass.Passes);
}

#endif
