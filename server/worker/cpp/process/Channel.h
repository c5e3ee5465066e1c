// Reads requests and sends events in the protocol's wire format.

#ifndef PASSLENS_PROCESS_CHANNEL_H
#define PASSLENS_PROCESS_CHANNEL_H

#include "process/CrashContext.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/Support/JSON.h"
#include <charconv>
#include <deque>
#include <optional>

namespace passlens {

struct Request {
  std::string Kind;
  json::Object Fields;
  std::string Payload;
};

/// Reads this process's socket.
class RequestReader {
public:
  /// Returns whether input is already buffered.
  bool hasInput() const { return Start < Buffer.size(); }
  /// Returns nothing once the server has closed the socket.
  std::optional<Request> next();
  /// Returns the oldest descriptor that came with a request, or -1.
  int takeDescriptor();
  /// Drops the buffered input, which in a new child was meant for its parent.
  void discard();

private:
  bool fill();
  std::optional<std::string> line();

  std::string Buffer;
  size_t Start = 0;
  std::deque<int> Descriptors;
};

void send(StringRef Kind, json::Value Fields = json::Object());
/// Sends the value that Write streams, which is cheaper than building it.
void sendStreamed(StringRef Kind, function_ref<void(json::OStream &)> Write);
/// A job that needs no table of its pass runs and analyses clears this.
inline bool SendsArrays = true;
/// Formats an event whose fields form an array. json::OStream is several times
/// slower, and a large module has millions of these.
class ArrayEvent {
public:
  explicit ArrayEvent(StringRef Kind) : Line({"{\"", Kind, "\":["}) {}

  template <typename T> void add(const T &Field) {
    if constexpr (std::is_same_v<T, bool>) {
      Line += Field ? "true" : "false";
    } else if constexpr (std::is_integral_v<T>) {
      char Digits[24];
      Line.append(Digits, std::to_chars(Digits, std::end(Digits), Field).ptr);
    } else {
      raw_svector_ostream OS(Line);
      OS << json::Value(Field);
    }
    Line += ',';
  }
  void add(std::optional<unsigned> Field) {
    if (Field)
      add(*Field);
    else
      Line += "null,";
  }
  void send();

private:
  SmallString<128> Line;
};

/// Sends one of the frequent events, which has at least one field.
template <typename... Ts> void sendArray(StringRef Kind, const Ts &...Fields) {
  if (!SendsArrays)
    return;
  ArrayEvent Event(Kind);
  (Event.add(Fields), ...);
  Event.send();
}
void sendWithPayload(StringRef Kind, StringRef Payload,
                     const ProcessLink &To = Self, json::Object Fields = {});
void flushEvents(const ProcessLink &To = Self);
std::string formatEvent(StringRef Kind, json::Value Fields);
void writeAll(int FD, StringRef Bytes);

/// Sends the last event, and ends the process when the other side has gone.
[[noreturn]] void finish(StringRef Kind, json::Value Fields = json::Object());
[[noreturn]] void reject(StringRef What, const Twine &Message);

/// Makes a JSON string from bytes that need not be UTF-8.
json::Value text(StringRef Bytes);
std::string stringField(const json::Object &O, StringRef Key);
std::vector<std::string> stringsField(const json::Object &O, StringRef Key);
inline bool boolField(const json::Object &O, StringRef Key) {
  return O.getBoolean(Key).value_or(false);
}

} // namespace passlens

#endif
