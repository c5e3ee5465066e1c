// Splits the verifier's unstructured output into messages.

#ifndef PASSLENS_AUDIT_VERIFIEROUTPUT_H
#define PASSLENS_AUDIT_VERIFIEROUTPUT_H

#include "compat/LLVM.h"

namespace passlens {

/// One sentence of the verifier, with the IR that it printed below.
struct VerifierMessage {
  std::string Sentence;
  /// An instruction is one item even if it takes several lines.
  std::vector<std::string> Items;

  bool operator<(const VerifierMessage &Other) const {
    return std::tie(Sentence, Items) < std::tie(Other.Sentence, Other.Items);
  }
};

/// Calls Verify with a stream, and parses what it writes there.
std::vector<VerifierMessage>
parseVerifierOutput(function_ref<void(raw_ostream &)> Verify);

} // namespace passlens

#endif
