// Reads the verifier's text, which has neither positions nor any structure.

#ifndef PASSLENS_AUDIT_VERIFIEROUTPUT_H
#define PASSLENS_AUDIT_VERIFIEROUTPUT_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/raw_ostream.h"
#include <vector>

namespace passlens {
using namespace llvm;

/// One sentence of the verifier's, and what it printed below it.
struct VerifierMessage {
  std::string Sentence;
  /// An instruction can take several lines, and is one item.
  std::vector<std::string> Items;

  bool operator<(const VerifierMessage &Other) const {
    return std::tie(Sentence, Items) < std::tie(Other.Sentence, Other.Items);
  }
};

/// Verify writes the verifier's text to the stream that it is given.
std::vector<VerifierMessage>
parseVerifierOutput(function_ref<void(raw_ostream &)> Verify);

} // namespace passlens

#endif
