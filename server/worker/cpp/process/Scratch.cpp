#include "process/Scratch.h"
#include "process/Capture.h"
#include "process/Channel.h"
#include <cerrno>
#include <map>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

using namespace passlens;

namespace {
struct ScratchFile {
  int Own;
  /// What its last writer was given. That may have been closed and reused.
  int Given;
};
} // namespace

static std::string ScratchPrefix;
static std::map<std::string, ScratchFile, std::less<>> ScratchFiles;

static std::string scratchContent(int FD) {
  off_t Position = lseek(FD, 0, SEEK_CUR);
  lseek(FD, 0, SEEK_END);
  std::string Content = tailOf(FD, 0, std::string::npos);
  lseek(FD, Position, SEEK_SET);
  return Content;
}

static int copyInMemory(int FD) {
  int Copy = memfd_create("scratch", 0);
  writeAll(Copy, scratchContent(FD));
  return Copy;
}

/// A file that was opened as the module was loaded must not collect the output
/// of every job that is forked from there.
static void unshareScratchFiles() {
  for (auto &[Path, File] : ScratchFiles) {
    int Copy = copyInMemory(File.Own);
    if (struct stat Own, Given;
        fstat(File.Own, &Own) == 0 && fstat(File.Given, &Given) == 0 &&
        Own.st_dev == Given.st_dev && Own.st_ino == Given.st_ino)
      dup2(Copy, File.Given);
    close(std::exchange(File.Own, Copy));
  }
}

void passlens::keepInMemory(StringRef Prefix) {
  ScratchPrefix = Prefix.str();
  pthread_atfork(nullptr, nullptr, unshareScratchFiles);
}

bool passlens::isScratchFile(StringRef Path) {
  return !ScratchPrefix.empty() && Path.starts_with(ScratchPrefix);
}

int passlens::writeScratchFile(StringRef Path, bool Truncate) {
  auto [Entry, IsNew] = ScratchFiles.try_emplace(Path.str());
  ScratchFile &File = Entry->second;
  if (!IsNew && Truncate)
    close(File.Own);
  if (IsNew || Truncate)
    File.Own = memfd_create("scratch", 0);
  lseek(File.Own, 0, SEEK_END);
  File.Given = dup(File.Own);
  return File.Given < 0 ? -errno : File.Given;
}

std::optional<int> passlens::readScratchFile(StringRef Path) {
  auto Entry = ScratchFiles.find(Path);
  if (Entry == ScratchFiles.end())
    return std::nullopt;
  int Copy = copyInMemory(Entry->second.Own);
  return lseek(Copy, 0, SEEK_SET) < 0 ? -errno : Copy;
}

bool passlens::renameScratchFile(StringRef From, StringRef To) {
  auto Entry = ScratchFiles.find(From);
  if (Entry == ScratchFiles.end() || !isScratchFile(To))
    return false;
  ScratchFile File = Entry->second;
  ScratchFiles.erase(Entry);
  ScratchFiles[To.str()] = File;
  return true;
}

void passlens::sendScratchFiles() {
  for (const auto &[Path, File] : ScratchFiles)
    sendWithPayload("written", scratchContent(File.Own), Self,
                    json::Object{{"path", text(Path)}});
}
