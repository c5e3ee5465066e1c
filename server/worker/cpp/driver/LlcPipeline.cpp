// Builds and runs machine passes under the new pass manager, as llc does.

#include "compat/Llc.h"
#include "compat/Opt.h"
#include "driver/LlcFlags.h"
#include "driver/LlcJob.h"
#include "process/OutputCapture.h"
#include "trace/NewPMInstrumentation.h"
#include "llvm/CodeGen/MachineFunctionAnalysis.h"
#include "llvm/CodeGen/TargetPassConfig.h"
#include "llvm/Passes/StandardInstrumentations.h"

using namespace passlens;

[[noreturn]] static void rejectPipeline(Error E) {
  std::string Message = toString(std::move(E));
  errs() << Message << "\n";
  rejectWithStream("pipeline", Message);
}

/// Adds the passes of -passes, and the printer of their result.
static void addWrittenPasses(LlcJob &J, StringRef Text,
                             TaggedPipeline &Pipeline, ModulePassManager &MPM,
                             bool VerifiesOutput) {
  if (TargetPassConfig::hasLimitedCodeGenPipeline())
    rejectAsLlc("flags",
                "--passes cannot be used with " +
                    TargetPassConfig::getLimitedCodeGenPipelineReason() + ".");
  if (!J.Input.MIR)
    rejectAsLlc("flags", "-passes is for .mir file only.");
  if (Error E = Pipeline.parse(MPM, Text))
    rejectPipeline(std::move(E));
  compat::addMIRPrinter(MPM, J.output(), VerifiesOutput);
  Pipeline.tagRest(MPM, NoElement, Role::Epilogue);
  if (!ToolFlags::get().NoVerify)
    J.VerifiesMachineCode = MachineVerification::Audit;
}

void passlens::generateCodeWithNewManager(LlcJob &J) {
  const ToolFlags &F = ToolFlags::get();
  LlcModule &S = J.Input;
  // Without the flag -verify-each, llc always verifies after each pass.
  bool VerifiesEach =
      !F.NoVerify && (F.VerifyEach || !compat::llcHasFlag("verify-each"));
  bool VerifiesOutput = !F.NoVerify && !VerifiesEach;
  bool LogsPasses = F.LogPasses != PassLogging::None;

  MachineModuleInfo &MMI = compat::createMachineModuleInfoPass(*S.TM)->getMMI();
  PassEnv Env(S.TM.get());
  TaggedPipeline Pipeline(Env);
  StandardInstrumentations Standard(*S.Context, LogsPasses, VerifiesEach);
  compat::registerCodeGenCallback(Env.PIC, *S.TM);
  Env.FAM.registerPass([&] { return TargetLibraryAnalysis(*S.Library); });
  compat::addRuntimeLibrary(Env.MAM, S.TargetTriple, S.TM->Options);
  Env.MAM.registerPass([&] { return MachineModuleAnalysis(MMI); });
  Env.registerAnalyses(/*ForCodeGen=*/true);
  Standard.registerCallbacks(Env.PIC, &Env.MAM);

  ModulePassManager MPM;
  std::string Text = stringField(J.Fields, "pipeline");
  if (Text.empty())
    Text = F.Passes;
  if (!Text.empty()) {
    addWrittenPasses(J, Text, Pipeline, MPM, VerifiesOutput);
  } else if (Error E = compat::buildCodeGenPipeline(
                 *S.TM, MPM, Env.MAM, MMI, Env.PIC, J.output(), J.dwoOutput(),
                 {F.NoVerify || F.VerifyEach, LogsPasses,
                  LlcFlags::get().NewManagerAllocator})) {
    rejectPipeline(std::move(E));
  }
  if (compat::wantsPipelinePrinted()) {
    compat::printPipeline(outs(), Env.spell(MPM, /*NamesPlugins=*/false));
    outs() << "\n";
    J.writeAndFinish(nullptr);
  }
  if (S.MIR && S.MIR->parseMachineFunctions(*S.M, Env.MAM))
    rejectWithStream("module", "the MIR does not parse");
  cl::PrintOptionValues();

  std::unique_ptr<Tracer> Trace =
      J.createTracer(MMI, [&](Function &Of) -> MachineFunction * {
        auto *Result = Env.FAM.getCachedResult<MachineFunctionAnalysis>(Of);
        return Result ? &Result->getMF() : nullptr;
      });
  NewPMInstrumentation Callbacks(Env, Pipeline, Trace.get());
  std::optional<CollectStatistics> Counting;
  if (Trace) {
    J.addObservers(*Trace, &Env, Callbacks.cacheTracker());
    Counting.emplace();
  }
  MPM.run(*S.M, Env.MAM);
  Counting.reset();
  J.writeAndFinish(Trace.get());
}
