// The steps that FileCheck records as it matches, in one form for all versions.

#ifndef PASSLENS_COMPAT_FILECHECK_H
#define PASSLENS_COMPAT_FILECHECK_H

#include "llvm/FileCheck/FileCheck.h"
#include "llvm/Support/SourceMgr.h"

namespace passlens {
using namespace llvm;

namespace compat {

struct CheckStep {
  /// A CheckNoteKind as the protocol spells it.
  StringRef Kind;
  /// This is invalid for the end of the input, which no directive asks for.
  SMLoc Directive;
  /// Where the match or the search starts in the input.
  SMLoc Start;
  /// This is empty for a search.
  StringRef Matched;
  std::string Note;
};

/// Matches the buffer InputId, and returns whether it passes.
bool checkInput(FileCheck &Checker, SourceMgr &Sources, unsigned InputId,
                std::vector<CheckStep> &Steps);

} // namespace compat
} // namespace passlens

#endif
