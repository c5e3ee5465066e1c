// Gives FileCheck's match diagnostics one form for all versions of LLVM.

#ifndef PASSLENS_COMPAT_FILECHECK_H
#define PASSLENS_COMPAT_FILECHECK_H

#include "compat/LLVM.h"
#include "llvm/FileCheck/FileCheck.h"

namespace passlens::compat {

struct CheckStep {
  /// This is the protocol's CheckNoteKind.
  StringRef Kind;
  /// This is invalid for the end of the input, which no directive asks for.
  SMLoc Directive;
  /// The match or the search starts here in the input.
  SMLoc Start;
  /// This is empty for a search.
  StringRef Matched;
  std::string Note;
};

/// Matches the buffer InputId, and returns whether it passes.
bool checkInput(FileCheck &Checker, SourceMgr &Sources, unsigned InputId,
                std::vector<CheckStep> &Steps);

} // namespace passlens::compat

#endif
