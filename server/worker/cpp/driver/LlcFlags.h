// Defines the flags of the llc program that opt lacks, and that are not in
// LLVM's libraries.

#ifndef PASSLENS_DRIVER_LLCFLAGS_H
#define PASSLENS_DRIVER_LLCFLAGS_H

#include "driver/ToolFlags.h"

namespace passlens {

struct LlcFlags {
  using Switch = ToolFlags::Switch;
  using Text = ToolFlags::Text;
  using Texts = ToolFlags::Texts;

  /// The first call replaces opt's flags by llc's, and registers llc's passes.
  static LlcFlags &get();
  /// Rejects what llc rejects. A process can call this only once.
  void parse(ArrayRef<std::string> Arguments);
  /// Returns the passes of -run-pass.
  std::vector<std::string> passesToRun() const;
  /// Returns passesToRun, and then the passes of -start-before, -start-after,
  /// -stop-before and -stop-after, in that order.
  std::vector<std::string> namedPasses() const;
  CodeGenOptLevel level() const { return *CodeGenOpt::parseLevel(Level); }
  TargetOptions targetOptions(const Triple &T) const;

  Text Language{"x", cl::desc("The language of the input: ir or mir")};
  Switch NewManager{"enable-new-pm",
                    cl::desc("Generate code under the new pass manager")};
  Text NewManagerAllocator{
      "regalloc-npm", cl::desc("The new pass manager's register allocator")};
  Text DwoOutput{"split-dwarf-output", cl::desc("The .dwo file to write")};
  Switch CompileTwice{"compile-twice",
                      cl::desc("Compile twice, and compare the results")};
  Switch PrintVocabulary{"print-mir2vec-vocab",
                         cl::desc("Print the vocabulary of MIR2Vec")};
  Switch PrintEmbeddings{"print-mir2vec",
                         cl::desc("Print the embeddings of MIR2Vec")};
  cl::opt<PGOOptions::PGOAction> ProfileAction{
      "pgo-kind", cl::init(PGOOptions::NoAction),
      cl::desc("How the code generator uses profiles"),
      cl::values(clEnumValN(PGOOptions::NoAction, "nopgo", "Not at all"),
                 clEnumValN(PGOOptions::SampleUse, "pgo-sample-use-pipeline",
                            "Use samples"))};

private:
  LlcFlags();

  Texts RunPasses{"run-pass",
                  cl::desc("Run only these passes, separated by commas")};
  cl::opt<char> Level{"O", cl::Prefix, cl::init('2'),
                      cl::desc("The optimisation level, from -O0 to -O3")};
  cl::opt<unsigned> Repetitions{"time-compilations",
                                cl::desc("How often llc compiles, for timing")};
  Switch Verbose{"asm-verbose", cl::init(true),
                 cl::desc("Add comments to the assembly")};
  Switch KeepComments{"preserve-as-comments", cl::init(true),
                      cl::desc("Keep the comments of inline assembly")};
  Switch ShowEncoding{"show-mc-encoding",
                      cl::desc("Show the bytes of each instruction")};
  cl::opt<unsigned> Variant{"output-asm-variant",
                            cl::desc("The syntax variant of the assembly")};
  Texts PrinterOptions{"M", cl::desc("An option for the instruction printer")};
  Texts IncludeFolders{"I", cl::desc("A folder for .include to search")};
  Text Binutils{"binutils-version",
                cl::desc("The oldest binutils that must accept the output")};
  Text DwoName{"split-dwarf-file",
               cl::desc("The name of the .dwo file in the debug info")};
  Switch DwarfDirectory{"dwarf-directory", cl::init(true),
                        cl::desc("Write .file with a separate directory")};
};

/// Prints "llc: error: Message" as llc would, and rejects the request.
[[noreturn]] void rejectAsLlc(StringRef What, const Twine &Message);

} // namespace passlens

#endif
