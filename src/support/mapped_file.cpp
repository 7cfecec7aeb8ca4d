#include "support/mapped_file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "support/file_descriptor.h"

namespace pirkit {
namespace {

class HeldBytes final : public InputBytes {
 public:
  explicit HeldBytes(std::string bytes) : bytes_(std::move(bytes)) {}
  std::string_view text() const override { return bytes_; }

 private:
  std::string bytes_;
};

class Slice final : public InputBytes {
 public:
  Slice(std::shared_ptr<const InputBytes> whole, std::string_view part)
      : whole_(std::move(whole)), part_(part) {}

  std::string_view text() const override { return part_; }
  void prefetch(std::span<const std::byte> part) const override { whole_->prefetch(part); }
  void release(std::span<const std::byte> part) const override { whole_->release(part); }

 private:
  std::shared_ptr<const InputBytes> whole_;
  std::string_view part_;
};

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
  // The kernel maps a fault's neighbours too, so advice covers whole runs of that size.
  // A part that lies inside one run is left to the part that goes past its end.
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

/// An open regular file.
class InputFile {
 public:
  // Without O_NONBLOCK, opening a named pipe would wait for a writer.
  explicit InputFile(const std::filesystem::path& path)
      : file_(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)) {
    if (!file_.is_open() || fstat(file_.get(), &status_) != 0) fail_system(path, "open it");
    if (!S_ISREG(status_.st_mode)) {
      throw Error(ErrorKind::Io, "it is not a regular file", {}, path.string());
    }
  }

  int descriptor() const { return file_.get(); }
  std::size_t size() const { return static_cast<std::size_t>(status_.st_size); }

 private:
  FileDescriptor file_;
  struct stat status_ = {};
};

}  // namespace

std::shared_ptr<const InputBytes> map_file(const std::filesystem::path& path) {
  const InputFile file(path);
  if (file.size() == 0) return hold_bytes({});
  void* start = mmap(nullptr, file.size(), PROT_READ, MAP_PRIVATE, file.descriptor(), 0);
  if (start == MAP_FAILED) fail_system(path, "map it");
  return std::make_shared<Mapping>(start, file.size());
}

std::shared_ptr<const InputBytes> read_file(const std::filesystem::path& path) {
  const InputFile file(path);
  std::string bytes(file.size(), '\0');
  for (std::size_t done = 0; done < bytes.size();) {
    const ssize_t count = read(file.descriptor(), &bytes[done], bytes.size() - done);
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) fail_system(path, "read it");
    if (count == 0) throw Error(ErrorKind::Io, "it shrank while it was read", {}, path.string());
    done += static_cast<std::size_t>(count);
  }
  return hold_bytes(std::move(bytes));
}

std::shared_ptr<const InputBytes> hold_bytes(std::string bytes) {
  return std::make_shared<HeldBytes>(std::move(bytes));
}

std::shared_ptr<const InputBytes> slice_bytes(std::shared_ptr<const InputBytes> whole,
                                              std::string_view part) {
  return std::make_shared<Slice>(std::move(whole), part);
}

}  // namespace pirkit
