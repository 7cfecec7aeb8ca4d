#include "support/mapped_file.h"

#include <limits>

#include "pirkit/support/error.h"
#include "support/os/files.h"
#include "support/paths.h"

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

std::size_t size_in_memory(const os::File& file) {
  const std::uint64_t size = file.size();
  if (size > static_cast<std::uint64_t>(std::numeric_limits<std::ptrdiff_t>::max())) {
    throw std::bad_alloc();
  }
  return size;
}

}  // namespace

std::shared_ptr<const InputBytes> map_file(const std::filesystem::path& path) {
  const os::File file = os::File::open(path);
  return size_in_memory(file) == 0 ? hold_bytes({}) : file.map();
}

std::shared_ptr<const InputBytes> read_file(const std::filesystem::path& path) {
  os::File file = os::File::open(path);
  std::string bytes(size_in_memory(file), '\0');
  for (std::span<char> rest = bytes; !rest.empty();) {
    const std::size_t count = file.read(rest);
    if (count == 0) throw Error(ErrorKind::Io, "it shrank while it was read", {}, to_utf8(path));
    rest = rest.subspan(count);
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
