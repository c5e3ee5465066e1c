// Reads requests from the socket, and buffers and writes events.

#include "process/Channel.h"
#include "llvm/Support/raw_ostream.h"
#include <cerrno>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

using namespace passlens;

ProcessLink passlens::Self;

ProcessLink ProcessLink::create(int Socket) {
  void *Memory = mmap(nullptr, sizeof(CrashContext), PROT_READ | PROT_WRITE,
                      MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  return {Memory == MAP_FAILED ? nullptr : static_cast<CrashContext *>(Memory),
          Socket, memfd_create("stdout", 0), memfd_create("stderr", 0)};
}

void ProcessLink::release() {
  if (Crash)
    munmap(Crash, sizeof(CrashContext));
  for (int FD : {Socket, Out, Err})
    close(FD);
}

bool RequestReader::fill() {
  Buffer.erase(0, Start);
  Start = 0;
  static char Chunk[1 << 16];
  alignas(cmsghdr) char Control[CMSG_SPACE(sizeof(int) * 8)];
  iovec Vector{Chunk, sizeof Chunk};
  msghdr Header{};
  Header.msg_iov = &Vector;
  Header.msg_iovlen = 1;
  Header.msg_control = Control;
  Header.msg_controllen = sizeof Control;
  ssize_t Size;
  do
    Size = recvmsg(Self.Socket, &Header, 0);
  while (Size < 0 && errno == EINTR);
  if (Size <= 0)
    return false;
  for (cmsghdr *C = CMSG_FIRSTHDR(&Header); C; C = CMSG_NXTHDR(&Header, C)) {
    if (C->cmsg_type != SCM_RIGHTS)
      continue;
    const int *FDs = reinterpret_cast<const int *>(CMSG_DATA(C));
    Descriptors.insert(Descriptors.end(), FDs,
                       FDs + (C->cmsg_len - CMSG_LEN(0)) / sizeof(int));
  }
  Buffer.append(Chunk, Size);
  return true;
}

std::optional<std::string> RequestReader::line() {
  size_t Searched = 0, End;
  while ((End = Buffer.find('\n', Start + Searched)) == std::string::npos) {
    Searched = Buffer.size() - Start;
    if (!fill())
      return std::nullopt;
  }
  std::string Line = Buffer.substr(Start, End - Start);
  Start = End + 1;
  return Line;
}

std::optional<Request> RequestReader::next() {
  Request R;
  std::optional<std::string> Line = line();
  size_t Length;
  if (Line && StringRef(*Line).starts_with("#") &&
      !StringRef(*Line).drop_front().getAsInteger(10, Length)) {
    R.Payload.reserve(Length);
    while (R.Payload.size() < Length) {
      if (!hasInput() && !fill())
        return std::nullopt;
      size_t Part = std::min(Length - R.Payload.size(), Buffer.size() - Start);
      R.Payload.append(Buffer, Start, Part);
      Start += Part;
    }
    Line = line();
  }
  if (!Line)
    return std::nullopt;

  Expected<json::Value> Parsed = json::parse(*Line);
  if (!Parsed)
    reject("request", toString(Parsed.takeError()));
  json::Object *Outer = Parsed->getAsObject();
  if (!Outer || Outer->size() != 1 || !Outer->begin()->second.getAsObject())
    reject("request", "a request is an object with one member");
  R.Kind = Outer->begin()->first.str();
  R.Fields = std::move(*Outer->begin()->second.getAsObject());
  return R;
}

int RequestReader::takeDescriptor() {
  if (Descriptors.empty())
    return -1;
  int FD = Descriptors.front();
  Descriptors.pop_front();
  return FD;
}

void RequestReader::discard() {
  for (int FD : Descriptors)
    close(FD);
  *this = RequestReader();
}

void passlens::writeAll(int FD, StringRef Bytes) {
  while (!Bytes.empty()) {
    ssize_t Size = write(FD, Bytes.data(), Bytes.size());
    if (Size < 0 && errno != EINTR)
      return;
    Bytes = Bytes.drop_front(std::max<ssize_t>(Size, 0));
  }
}

void passlens::flushEvents(const ProcessLink &To) {
  CrashContext &Crash = *To.Crash;
  size_t End = std::min(Crash.Pending, sizeof Crash.Events);
  while (Crash.Written < End) {
    ssize_t Size =
        write(To.Socket, Crash.Events + Crash.Written, End - Crash.Written);
    if (Size < 0 && errno != EINTR)
      break;
    Crash.Written += std::max<ssize_t>(Size, 0);
  }
  Crash.Pending = Crash.Written = 0;
}

static void sendLine(StringRef Line) {
  CrashContext &Crash = *Self.Crash;
  if (Crash.Pending + Line.size() > sizeof Crash.Events)
    flushEvents();
  if (Line.size() > sizeof Crash.Events)
    return writeAll(Self.Socket, Line);
  std::memcpy(Crash.Events + Crash.Pending, Line.data(), Line.size());
  Crash.Pending += Line.size();
}

static std::string writeEvent(StringRef Kind,
                              function_ref<void(json::OStream &)> Write) {
  std::string Line;
  raw_string_ostream OS(Line);
  // json::OStream writes a string one character at a time.
  OS.SetBufferSize(512);
  json::OStream J(OS);
  J.object([&] {
    J.attributeBegin(Kind);
    Write(J);
    J.attributeEnd();
  });
  OS << '\n';
  OS.SetUnbuffered();
  return Line;
}

std::string passlens::formatEvent(StringRef Kind, json::Value Fields) {
  return writeEvent(Kind, [&](json::OStream &J) { J.value(Fields); });
}

void passlens::sendStreamed(StringRef Kind,
                            function_ref<void(json::OStream &)> Write) {
  sendLine(writeEvent(Kind, Write));
}

void ArrayEvent::send() {
  Line.back() = ']';
  Line += "}\n";
  sendLine(Line);
}

void passlens::send(StringRef Kind, json::Value Fields) {
  sendStreamed(Kind, [&](json::OStream &J) { J.value(Fields); });
}

void passlens::sendWithPayload(StringRef Kind, StringRef Payload,
                               const ProcessLink &To, json::Object Fields) {
  flushEvents(To);
  writeAll(To.Socket, "#" + std::to_string(Payload.size()) + "\n");
  writeAll(To.Socket, Payload);
  writeAll(To.Socket, formatEvent(Kind, std::move(Fields)));
}

void passlens::finish(StringRef Kind, json::Value Fields) {
  send(Kind, std::move(Fields));
  flushEvents();
  Self.Crash->Finished = true;
  // Exiting occupies a core for some milliseconds, so the server chooses when.
  for (char Ignored[256]; read(Self.Socket, Ignored, sizeof Ignored) > 0;) {
  }
  _exit(0);
}

void passlens::reject(StringRef What, const Twine &Message) {
  finish("rejected",
         json::Object{{"what", What},
                      {"message", text(StringRef(Message.str()).trim())}});
}

json::Value passlens::text(StringRef Bytes) {
  return json::isUTF8(Bytes) ? Bytes.str() : json::fixUTF8(Bytes);
}

std::string passlens::stringField(const json::Object &O, StringRef Key) {
  return O.getString(Key).value_or("").str();
}

std::vector<std::string> passlens::stringsField(const json::Object &O,
                                                StringRef Key) {
  std::vector<std::string> Strings;
  if (const json::Array *Array = O.getArray(Key))
    for (const json::Value &V : *Array)
      Strings.push_back(V.getAsString().value_or("").str());
  return Strings;
}
