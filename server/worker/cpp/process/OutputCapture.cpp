// Redirects the standard streams to in-memory files, and reads them back.

#include "process/OutputCapture.h"
#include "process/Channel.h"
#include "llvm/Support/raw_ostream.h"
#include <cstdio>
#include <stdio_ext.h>
#include <sys/resource.h>
#include <unistd.h>

using namespace passlens;

/// Past this, the kernel ends the process with SIGXFSZ.
static constexpr rlim_t FloodLimit = 256 << 20;
static constexpr size_t TextLimitPerTake = 256 << 10;
static constexpr size_t TextLimitPerProcess = 16 << 20;

static size_t OutputTaken, TextBudget;

static size_t capturedSize(int FD) {
  return std::max<off_t>(lseek(FD, 0, SEEK_CUR), 0);
}

static std::string readRange(int FD, size_t From, size_t Size) {
  std::string Text(Size, '\0');
  size_t Done = 0;
  while (Done < Size) {
    ssize_t Part = pread(FD, &Text[Done], Size - Done, From + Done);
    if (Part <= 0)
      break;
    Done += Part;
  }
  Text.resize(Done);
  return Text;
}

static void takeFrom(int FD, size_t &Taken, std::string &Text) {
  size_t End = capturedSize(FD);
  if (End <= Taken)
    return;
  size_t Size = std::min({End - Taken, TextLimitPerTake, TextBudget});
  Text += readRange(FD, Taken, Size);
  if (Size && Size < End - Taken)
    Text += "\n[" + std::to_string(End - Taken - Size) + " more bytes]\n";
  TextBudget -= Size;
  Taken = End;
}

void passlens::startCapture() {
  dup2(Self.Out, STDOUT_FILENO);
  dup2(Self.Err, STDERR_FILENO);
  OutputTaken = 0;
  TextBudget = TextLimitPerProcess;
  rlimit Limit{FloodLimit, FloodLimit};
  setrlimit(RLIMIT_FSIZE, &Limit);
}

void passlens::chooseStream(StringRef Output) {
  Self.Crash->WantsStream = Output == "stdout" || Output == "merged";
  if (Output != "merged")
    return;
  dup2(Self.Err, STDOUT_FILENO);
  Self.Crash->StreamsMerged = true;
}

void passlens::rejectWithStream(StringRef What, const Twine &Message) {
  if (Self.Crash->WantsStream) {
    outs().flush();
    sendWithPayload("output", wholeStream(Self));
  }
  reject(What, Message);
}

std::string passlens::takePrinted() {
  std::string Text;
  takeFrom(Self.Err, Self.Crash->ErrorsTaken, Text);
  // Flushing early would change how merged streams interleave.
  if (!Self.Crash->StreamsMerged) {
    outs().flush();
    if (__fpending(stdout))
      fflush(stdout);
    takeFrom(Self.Out, OutputTaken, Text);
  }
  return Text;
}

std::string passlens::wholeStream(const ProcessLink &Of) {
  int FD = Of.Crash->StreamsMerged ? Of.Err : Of.Out;
  return readRange(FD, 0, capturedSize(FD));
}

std::string passlens::tailOf(int FD, size_t From, size_t Limit) {
  size_t End = capturedSize(FD);
  size_t Size = std::min(End - std::min(From, End), Limit);
  return readRange(FD, End - Size, Size);
}

size_t passlens::errorsSoFar() { return capturedSize(STDERR_FILENO); }

void passlens::dropErrorsAfter(size_t Size) {
  lseek(STDERR_FILENO, Size, SEEK_SET);
}

std::string passlens::takeAllErrors() {
  std::string Text = tailOf(Self.Err, Self.Crash->ErrorsTaken, FloodLimit);
  Self.Crash->ErrorsTaken += Text.size();
  return Text;
}

bool passlens::printsErrors(function_ref<void()> Work) {
  uint64_t Before = errs().tell();
  Work();
  uint64_t Printed = errs().tell() - Before;
  if (Printed)
    dropErrorsAfter(errorsSoFar() - std::min(Printed, errorsSoFar()));
  return Printed;
}
