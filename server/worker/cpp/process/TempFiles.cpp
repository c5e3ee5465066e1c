// Keeps a test's temporary files in memory.

#include "process/TempFiles.h"
#include "process/Channel.h"
#include "process/OutputCapture.h"
#include <cerrno>
#include <map>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

using namespace passlens;

namespace {
struct TempFile {
  int Own;
  /// The last writer got this descriptor, and may have closed it since.
  int Given;
};
} // namespace

static std::string TempPrefix;
static std::map<std::string, TempFile, std::less<>> TempFiles;

static std::string tempFileContent(int FD) {
  off_t Position = lseek(FD, 0, SEEK_CUR);
  lseek(FD, 0, SEEK_END);
  std::string Content = tailOf(FD, 0, std::string::npos);
  lseek(FD, Position, SEEK_SET);
  return Content;
}

static int copyInMemory(int FD) {
  int Copy = memfd_create("scratch", 0);
  writeAll(Copy, tempFileContent(FD));
  return Copy;
}

/// Gives a fork its own copies, so that a file opened while loading the module
/// does not collect the output of every job.
static void unshareTempFiles() {
  for (auto &[Path, File] : TempFiles) {
    int Copy = copyInMemory(File.Own);
    if (struct stat Own, Given;
        fstat(File.Own, &Own) == 0 && fstat(File.Given, &Given) == 0 &&
        Own.st_dev == Given.st_dev && Own.st_ino == Given.st_ino)
      dup2(Copy, File.Given);
    close(std::exchange(File.Own, Copy));
  }
}

void passlens::setTempFilePrefix(StringRef Prefix) {
  TempPrefix = Prefix.str();
  pthread_atfork(nullptr, nullptr, unshareTempFiles);
}

bool passlens::isTempFile(StringRef Path) {
  return !TempPrefix.empty() && Path.starts_with(TempPrefix);
}

int passlens::writeTempFile(StringRef Path, bool Truncate) {
  auto [Entry, IsNew] = TempFiles.try_emplace(Path.str());
  TempFile &File = Entry->second;
  if (!IsNew && Truncate)
    close(File.Own);
  if (IsNew || Truncate)
    File.Own = memfd_create("scratch", 0);
  lseek(File.Own, 0, SEEK_END);
  File.Given = dup(File.Own);
  return File.Given < 0 ? -errno : File.Given;
}

std::optional<int> passlens::readTempFile(StringRef Path) {
  auto Entry = TempFiles.find(Path);
  if (Entry == TempFiles.end())
    return std::nullopt;
  int Copy = copyInMemory(Entry->second.Own);
  return lseek(Copy, 0, SEEK_SET) < 0 ? -errno : Copy;
}

bool passlens::renameTempFile(StringRef From, StringRef To) {
  auto Entry = TempFiles.find(From);
  if (Entry == TempFiles.end() || !isTempFile(To))
    return false;
  TempFile File = Entry->second;
  TempFiles.erase(Entry);
  TempFiles[To.str()] = File;
  return true;
}

void passlens::sendTempFiles() {
  for (const auto &[Path, File] : TempFiles)
    sendWithPayload("written", tempFileContent(File.Own), Self,
                    json::Object{{"path", text(Path)}});
}
