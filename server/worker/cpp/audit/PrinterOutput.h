// What a printer wrote, compared without what differs between two results of
// equal meaning: addresses, and the order in which a hash table is walked.

#ifndef PASSLENS_AUDIT_PRINTEROUTPUT_H
#define PASSLENS_AUDIT_PRINTEROUTPUT_H

#include "llvm/ADT/StringRef.h"
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace passlens {
using namespace llvm;

class PrinterOutput {
public:
  explicit PrinterOutput(StringRef Text);

  /// The first of its lines that Other has less often, if any.
  std::optional<std::string>
  firstLineMissingFrom(const PrinterOutput &Other) const;
  /// Leaves only the lines that Other has too.
  void keepCommonLines(const PrinterOutput &Other);

  bool operator==(const PrinterOutput &Other) const {
    return Counts == Other.Counts;
  }

private:
  struct Line {
    /// For the user.
    std::string Shown;
    /// Its words, sorted.
    std::string Key;
  };

  unsigned countOf(const std::string &Key) const;

  std::vector<Line> Lines;
  std::map<std::string, unsigned> Counts;
};

} // namespace passlens

#endif
