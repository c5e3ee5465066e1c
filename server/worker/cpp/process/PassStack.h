// Records the running pass in the crash context, so that a crash can name it.

#ifndef PASSLENS_PROCESS_PASSSTACK_H
#define PASSLENS_PROCESS_PASSSTACK_H

#include "process/Crash.h"
#include "llvm/ADT/SmallString.h"

namespace passlens {

struct PassStackEntry {
  SmallString<32> Pass;
  SmallString<96> Unit;
  unsigned Element;
};

class PassStack {
public:
  /// Element is ~0 for none.
  void enter(StringRef Pass, StringRef Unit, unsigned Element) {
    Open.push_back({Pass, Unit, Element});
    announce();
  }
  void leave() {
    Open.pop_back();
    announce();
  }

private:
  void announce() {
    const PassStackEntry &Innermost = Open.back();
    Self.Crash->Pass = Innermost.Pass;
    Self.Crash->Unit = Innermost.Unit;
    Self.Crash->Element = Innermost.Element + 1;
    renewDeadline(nanosNow());
  }

  SmallVector<PassStackEntry, 8> Open{PassStackEntry{{}, {}, ~0U}};
};

} // namespace passlens

#endif
