// Lists the flags and passes that may run without a sandbox.

#include "process/Allowlist.h"
#include "process/Channel.h"
#include "llvm/ADT/StringExtras.h"

using namespace passlens;

static constexpr StringLiteral AllowedFlags =
    "O0 O1 O2 O3 asm-verbose code-model fast-isel fast-isel-abort filetype "
    "float-abi frame-pointer global-isel global-isel-abort relocation-model "
    "show-mc-encoding simplify-mir start-after start-before stop-after "
    "stop-before target-abi verify-machineinstrs x "
    "S aa-pipeline data-layout debug debug-counter debug-only "
    "debug-pass-manager disable-builtin disable-loop-unrolling disable-output "
    "disable-simplify-libcalls disable-verify discard-value-names "
    "enable-debugify f filter-print-funcs force-vector-interleave "
    "force-vector-width inline-threshold march mattr mcpu mtriple "
    "opt-bisect-limit pass-remarks pass-remarks-analysis pass-remarks-missed "
    "polly polly-process-unprofitable polly-use-llvm-names print-after "
    "print-after-all print-before print-before-all print-module-scope "
    "print-pipeline-passes stats strip-debug time-passes unroll-allow-partial "
    "unroll-count unroll-runtime unroll-threshold verify-analysis-invalidation "
    "verify-dom-info verify-each verify-loop-info verify-loop-lcssa "
    "verify-memoryssa verify-scev";

/// Some of these can be given a file, but only by a flag that is not listed.
/// None takes a file as a parameter.
static constexpr StringLiteral AllowedPasses =
    "aa-eval adce add-discriminators aggressive-instcombine "
    "alignment-from-assumptions always-inline annotation-remarks "
    "annotation2metadata argpromotion assume-builder assume-simplify "
    "atomic-expand attributor attributor-cgscc bdce break-crit-edges "
    "called-value-propagation callsite-splitting canon-freeze cg-profile cgscc "
    "check-debugify chr codegenprepare consthoist constmerge "
    "constraint-elimination coro-annotation-elide coro-cleanup coro-cond "
    "coro-early coro-elide coro-split correlated-propagation dce deadargelim "
    "debugify default devirt dfa-jump-threading div-rem-pairs "
    "drop-unnecessary-assumes dse early-cse ee-instrument elim-avail-extern "
    "extra-simple-loop-unswitch-passes extra-vector-passes fix-irreducible "
    "flatten-cfg float2int forceattrs function function-attrs "
    "function-simplification globaldce globalopt globalsplit guard-widening "
    "gvn gvn-hoist gvn-sink hotcoldsplit indvars infer-address-spaces "
    "infer-alignment inferattrs inject-tli-mappings inline inliner-wrapper "
    "instcombine instnamer instsimplify internalize invalidate ipsccp irce "
    "jump-threading lcssa libcalls-shrinkwrap licm lint lnicm "
    "load-store-vectorizer loop loop-bound-split loop-deletion loop-distribute "
    "loop-extract loop-flatten loop-fusion loop-idiom loop-instsimplify "
    "loop-interchange loop-load-elim loop-mssa loop-predication loop-reduce "
    "loop-rotate loop-simplify loop-simplifycfg loop-sink loop-unroll "
    "loop-unroll-and-jam loop-unroll-full loop-vectorize loop-versioning "
    "loop-versioning-licm lower-atomic lower-constant-intrinsics lower-expect "
    "lower-invoke lower-switch lto lto-pre-link mem2reg memcpyopt "
    "memprof-remove-attributes mergefunc mergeicmps mergereturn mldst-motion "
    "module move-auto-init nary-reassociate newgvn no-op-cgscc no-op-function "
    "no-op-loop no-op-loopnest no-op-module openmp-opt openmp-opt-cgscc "
    "partial-inliner planted-fault print reassociate recompute-globalsaa "
    "reg2mem "
    "rel-lookup-table-converter repeat require rpo-function-attrs scalarizer "
    "sccp separate-const-offset-from-gep simple-loop-unswitch simplifycfg sink "
    "slp-vectorizer slsr speculative-execution sroa strip "
    "strip-dead-prototypes structurizecfg tailcallelim thinlto "
    "thinlto-pre-link transform-warning unify-loop-exits unreachableblockelim "
    "vector-combine verify";

static bool isListed(StringRef Name, StringRef List) {
  return is_contained(split(List, ' '), Name);
}

[[noreturn]] static void forbidUnlisted(StringRef Word) {
  finish("forbidden",
         json::Object{{"why", "unconfined"}, {"subject", text(Word)}});
}

void passlens::requireAllowlisted(const json::Object &Request) {
  for (StringRef Word : stringsField(Request, "flags")) {
    // A word without a dash is the value of the flag before it, or an input
    // that the worker does not open. A pass can be a flag, too.
    StringRef Name = Word.ltrim('-').split('=').first;
    if (Word.starts_with("@") ||
        (Word.starts_with("-") && !isListed(Name, AllowedFlags) &&
         !isListed(Name, AllowedPasses)))
      forbidUnlisted(Word);
  }
  // LLVM splits a pipeline at these three, also inside parameters.
  SmallVector<StringRef> Elements;
  SplitString(Request.getString("pipeline").value_or(""), Elements, ",()");
  for (StringRef Element : Elements)
    if (StringRef Name = Element.split('<').first;
        !isListed(Name, AllowedPasses))
      forbidUnlisted(Name);
}
