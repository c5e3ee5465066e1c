// Builds and runs a pipeline under the legacy pass manager, as opt does.

#include "compat/Opt.h"
#include "driver/OptFlags.h"
#include "driver/OptJob.h"
#include "driver/OptPassEnv.h"
#include "legacy/LegacyInstrumentation.h"
#include "llvm/Bitcode/BitcodeWriterPass.h"
#include "llvm/IR/IRPrintingPasses.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace passlens;

static void rejectNewManagerFlags() {
  const OptFlags &F = OptFlags::get();
  if (!F.pipeline().empty())
    F.rejectLegacySpelling();
  for (const OptFlags::Switch *Flag : {&F.Summary, &F.ModuleHash, &F.ThinLTO})
    if (*Flag)
      reject("flags", "Cannot use -" + Flag->ArgStr + " with legacy PM.");
}

void passlens::runLegacyPasses(OptJob &J) {
  rejectNewManagerFlags();
  const OptFlags &F = OptFlags::get();
  LoadedModule &S = J.S;
  std::unique_ptr<Tracer> Trace;
  if (J.isTraced()) {
    Trace = std::make_unique<Tracer>(*S.M);
    J.addObservers(*Trace, nullptr, nullptr);
  }
  LegacyInstrumentation Callbacks;

  DebugInfoChecks DebugInfo;
  DebugifyCustomPassManager PM;
  PM.setDIStatsMap(DebugInfo.Statistics);
  PM.setDebugInfoBeforePass(DebugInfo.Before);
  if (F.DebugifyEach)
    PM.setDebugifyMode(DebugifyMode::SyntheticDebugInfo);
  else if (F.CheckDebugInfoEach)
    PM.setDebugifyMode(DebugifyMode::OriginalDebugInfo);
  bool DebugifyOnce = (F.Debugify && !F.DebugifyEach) ||
                      (F.CheckDebugInfo && !F.CheckDebugInfoEach);
  DebugifyMode Mode = F.Debugify ? DebugifyMode::SyntheticDebugInfo
                                 : DebugifyMode::OriginalDebugInfo;
  auto Add = [&](Pass *P, unsigned Element, Role R) {
    Callbacks.expect(*P, Element, R);
    PM.add(P);
  };

  PM.add(new TargetLibraryInfoWrapperPass(*S.Library));
  compat::addRuntimeLibrary(PM, Triple(S.M->getTargetTriple()), S.Options);
  PM.add(createTargetTransformInfoWrapperPass(S.TM ? S.TM->getTargetIRAnalysis()
                                                   : TargetIRAnalysis()));
  if (DebugifyOnce)
    Add(createDebugifyModulePass(Mode, "", &DebugInfo.Before), NoElement,
        Role::Implicit);
  if (S.TM)
    if (Pass *Config = compat::createPassConfig(*S.TM, PM))
      PM.add(Config);
  for (auto [Element, Info] : enumerate(F.LegacyPasses)) {
    if (!Info->getNormalCtor()) {
      errs() << "opt: cannot create pass: " << Info->getPassName() << "\n";
      continue;
    }
    Add(Info->getNormalCtor()(), Element, Role::Written);
    if (F.VerifyEach)
      Add(createVerifierPass(), NoElement, Role::Epilogue);
  }
  if (!F.NoVerify && !F.VerifyEach)
    Add(createVerifierPass(), NoElement, Role::Epilogue);
  if (DebugifyOnce)
    Add(createCheckDebugifyModulePass(false, "", nullptr, Mode,
                                      &DebugInfo.Before),
        NoElement, Role::Epilogue);

  // With -run-twice, the output is that of a second run on a copy.
  std::string Buffer;
  raw_string_ostream Buffered(Buffer);
  raw_ostream &OS = F.RunTwice ? Buffered : J.output();
  if (J.format() != OptJob::Format::None)
    Add(J.format() == OptJob::Format::Text
            ? createPrintModulePass(OS, "", F.keepsTextUseLists())
            : createBitcodeWriterPass(OS, F.keepsBitcodeUseLists()),
        NoElement, Role::Epilogue);

  cl::PrintOptionValues();
  std::unique_ptr<Module> Copy = F.RunTwice ? CloneModule(*S.M) : nullptr;
  Callbacks.run(PM, *S.M, Trace.get());
  if (Copy) {
    Buffer.clear();
    PM.run(*Copy);
    J.output() << Buffer;
  }
  if (Trace)
    Trace->finish();
  J.finish(Trace.get());
}
