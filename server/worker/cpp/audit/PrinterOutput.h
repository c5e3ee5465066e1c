// Compares the outputs of an analysis printer, ignoring what differs between
// equivalent results: addresses and the iteration order of hash tables.

#ifndef PASSLENS_AUDIT_PRINTEROUTPUT_H
#define PASSLENS_AUDIT_PRINTEROUTPUT_H

#include "compat/LLVM.h"
#include <map>

namespace passlens {

class PrinterOutput {
public:
  explicit PrinterOutput(StringRef Text);

  /// Returns the first line that occurs less often in Other, if any.
  std::optional<std::string>
  firstLineMissingFrom(const PrinterOutput &Other) const;
  /// Removes the lines that Other does not have.
  void keepCommonLines(const PrinterOutput &Other);

  bool operator==(const PrinterOutput &Other) const {
    return Counts == Other.Counts;
  }

private:
  struct Line {
    std::string Shown;
    /// The key is the line's words in sorted order.
    std::string Key;
  };

  unsigned countOf(const std::string &Key) const;

  std::vector<Line> Lines;
  std::map<std::string, unsigned> Counts;
};

} // namespace passlens

#endif
