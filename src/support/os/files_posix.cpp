#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <utility>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/format.h"
#include "support/os/files.h"
#include "support/paths.h"

namespace pirkit::os {
namespace {

int descriptor(std::intptr_t handle) {
  return static_cast<int>(handle);
}

/// The result of `call`, which is made again if a signal has interrupted it.
std::size_t transferred(const Path& name, std::string_view action, const auto& call) {
  ssize_t count = call();
  while (count < 0 && errno == EINTR) {
    count = call();
  }
  if (count < 0) fail_system(name, action, last_error());
  return static_cast<std::size_t>(count);
}

class Mapping final : public InputBytes {
 public:
  Mapping(void* start, std::size_t size) : start_(static_cast<char*>(start)), size_(size) {}
  Mapping(const Mapping&) = delete;
  Mapping& operator=(const Mapping&) = delete;
  ~Mapping() override { munmap(start_, size_); }

  std::string_view text() const override { return {start_, size_}; }

  void prefetch([[maybe_unused]] std::span<const std::byte> part) const override {
#ifdef MADV_POPULATE_READ
    advise(part, MADV_POPULATE_READ);
#endif
  }

  void release(std::span<const std::byte> part) const override { advise(part, MADV_DONTNEED); }

 private:
  // On a page fault, the kernel maps a whole aligned run of this size, so advice covers whole runs.
  // A part that lies inside one run gets no advice: the part that crosses the run's end covers it.
  static constexpr std::size_t kRun = std::size_t{1} << 16;

  void advise(std::span<const std::byte> part, int advice) const {
    const auto offset = static_cast<std::size_t>(part.data() - bytes().data());
    const std::size_t first = offset / kRun * kRun;
    const std::size_t last = std::min(size_, (offset + part.size() + kRun - 1) / kRun * kRun);
    if (last - first > kRun) madvise(start_ + first, last - first, advice);
  }

  char* start_;
  std::size_t size_;
};

}  // namespace

std::error_code last_error() {
  return {errno, std::generic_category()};
}

void fail_system(const Path& path, std::string_view action, std::error_code error) {
  throw Error(ErrorKind::Io, strformat("cannot {}: {}", action, error.message()), {},
              to_utf8(path));
}

File File::open(const Path& path) {
  // Without O_NONBLOCK, opening a named pipe would wait for a writer.
  const int opened = ::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (opened < 0) fail_system(path, "open it", last_error());
  struct stat status = {};
  if (fstat(opened, &status) == 0 && S_ISREG(status.st_mode)) return {opened, path};
  ::close(opened);
  throw Error(ErrorKind::Io, "it is not a regular file", {}, to_utf8(path));
}

File File::create(const Path& path, const Path& known_as) {
  const int opened = ::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (opened < 0) fail_system(known_as, "create it", last_error());
  return {opened, known_as};
}

File::~File() {
  if (handle_ != kClosed) ::close(descriptor(handle_));
}

std::uint64_t File::size() const {
  struct stat status = {};
  if (fstat(descriptor(handle_), &status) != 0) fail_system(name_, "open it", last_error());
  return status.st_size;
}

std::size_t File::read(std::span<char> buffer) {
  constexpr std::size_t kLargestRead = std::size_t{1} << 30;  // macOS takes no more than 2 GB.
  const std::size_t count = std::min(buffer.size(), kLargestRead);
  return transferred(name_, "read it",
                     [&] { return ::read(descriptor(handle_), buffer.data(), count); });
}

std::size_t File::write(std::span<const std::byte> bytes) {
  return transferred(name_, "write it",
                     [&] { return ::write(descriptor(handle_), bytes.data(), bytes.size()); });
}

std::shared_ptr<const InputBytes> File::map() const {
  const std::size_t length = size();
  void* start = mmap(nullptr, length, PROT_READ, MAP_PRIVATE, descriptor(handle_), 0);
  if (start == MAP_FAILED) fail_system(name_, "map it", last_error());
  return std::make_shared<Mapping>(start, length);
}

void File::take_permissions_of(const Path& other) {
  struct stat status = {};
  if (stat(other.c_str(), &status) == 0) fchmod(descriptor(handle_), status.st_mode & 0777);
}

void File::sync() {
  if (fsync(descriptor(handle_)) != 0) fail_system(name_, "sync it", last_error());
}

void File::close() {
  if (::close(descriptor(std::exchange(handle_, kClosed))) != 0) {
    fail_system(name_, "write it", last_error());
  }
}

std::error_code rename(const Path& from, const Path& to) {
  return std::rename(from.c_str(), to.c_str()) == 0 ? std::error_code() : last_error();
}

void remove_file(const Path& path) {
  unlink(path.c_str());
}

FolderLock::FolderLock(const Path& folder)
    : handle_(::open(folder.c_str(), O_RDONLY | O_CLOEXEC)) {}

FolderLock::~FolderLock() {
  if (handle_ >= 0) ::close(descriptor(handle_));
}

bool FolderLock::try_lock() {
  return flock(descriptor(handle_), LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK;
}

}  // namespace pirkit::os
