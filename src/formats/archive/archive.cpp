#include "formats/archive/archive.h"

#include <optional>

#include <archive.h>
#include <archive_entry.h>

#include "formats/archive/gzip.h"
#include "pirkit/support/limits.h"
#include "support/format.h"
#include "support/os/process.h"
#include "support/paths.h"
#include "support/text.h"

namespace pirkit {
namespace {

namespace fs = std::filesystem;
using namespace std::string_view_literals;

constexpr std::size_t kTarMagicOffset = 257;
constexpr la_int64_t kTarBlockBytes = 512;
constexpr int kLongestChainOfLinks = 8;

bool is_tar(std::string_view bytes) {
  const std::string_view magic = bytes.substr(std::min(kTarMagicOffset, bytes.size()));
  return magic.starts_with("ustar\0"sv) || magic.starts_with("ustar  \0"sv);
}

bool is_zip(std::string_view bytes) {
  return bytes.starts_with("PK\x03\x04") || bytes.starts_with("PK\x05\x06");
}

/// libarchive gives a name without loss only in the system's own character type, which is wide on
/// Windows. A name that is not UTF-8, such as one in GBK, is percent-encoded as in a URL.
fs::path path_of(const char* narrow, const wchar_t* wide) {
  if (std::is_same_v<fs::path::value_type, wchar_t> && wide) return wide;
  const std::string_view name = narrow ? narrow : "";
  if (is_utf8(name)) return to_path(name);
  std::string spelled;
  for (const unsigned char byte : name) {
    spelled += byte < 0x80 ? std::string(1, static_cast<char>(byte)) : strformat("%{:02X}", byte);
  }
  return spelled;
}

fs::path within_archive(const fs::path& name) {
  return name.relative_path().lexically_normal();
}

class ArchiveReader {
 public:
  explicit ArchiveReader(std::shared_ptr<const InputBytes> input)
      : input_(std::move(input)),
        limit_(limits::kUnpackedBytes + limits::kUnpackedRatio * input_->text().size()) {
    if (!archive_) throw std::bad_alloc();
  }

  Members read() && {
    open();
    std::size_t count = 0;
    while (archive_entry* entry = next_entry()) {
      if (++count > limits::kArchiveMembers) {
        fail_format("the archive is past the limit of {} members", limits::kArchiveMembers);
      }
      add(entry);
    }
    check_end();
    resolve_links();
    return std::move(members_);
  }

 private:
  archive* get() const { return archive_.get(); }

  void open() {
    const std::string_view bytes = input_->text();
    if (is_zip(bytes)) {
      // This reader needs the index at the end, so it notices a download that has stopped early.
      archive_read_support_format_zip_seekable(get());
    } else {
      archive_read_support_format_tar(get());
    }
    const auto next_piece = [](archive* /*archive*/, void* gzip, const void** start) {
      const std::string_view piece = static_cast<GzipReader*>(gzip)->next();
      *start = piece.data();
      return static_cast<la_ssize_t>(piece.size());
    };
    const int status = is_gzip(bytes) ? archive_read_open(get(), &gzip_.emplace(bytes), nullptr,
                                                          next_piece, nullptr)
                                      : archive_read_open_memory(get(), bytes.data(), bytes.size());
    if (status == ARCHIVE_OK) return;
    if (gzip_ && !gzip_->fault()) {
      fail_format("this gzip file holds no tar archive; unpack it first");
    }
    fail_damaged("its index is missing");
  }

  [[noreturn]] void fail_damaged(const char* cause = nullptr) const {
    if (gzip_ && gzip_->fault()) cause = gzip_->fault();
    if (!cause) cause = archive_error_string(get());
    fail_format("the archive is cut off or damaged ({}); download it again",
                printable(cause ? cause : "a member ends early"));
  }

  void check_limit(std::uint64_t bytes) const {
    if (bytes <= limit_) return;
    fail_format(
        "the archive would unpack past the limit of {} MiB and {} times its size; if you trust "
        "it, unpack it yourself",
        limits::kUnpackedBytes >> 20, limits::kUnpackedRatio);
  }

  archive_entry* next_entry() const {
    archive_entry* entry = nullptr;
    const int status = archive_read_next_header(get(), &entry);
    if (status == ARCHIVE_EOF) return nullptr;
    // A warning means that the name is in an unknown encoding. Its raw bytes are good enough.
    if (status != ARCHIVE_OK && status != ARCHIVE_WARN) fail_damaged();
    check_limit(archive_filter_bytes(get(), 0));
    return entry;
  }

  void add(archive_entry* entry) {
    const std::uint64_t size = archive_entry_size(entry);
    check_limit(size);
    check_limit(unpacked_ += size);
    const fs::path path =
        within_archive(path_of(archive_entry_pathname(entry), archive_entry_pathname_w(entry)));
    if (!path.has_filename() || *path.begin() == "..") return;
    if (const char* hard = archive_entry_hardlink(entry)) {
      links_[path] = within_archive(path_of(hard, archive_entry_hardlink_w(entry)));
    } else if (const char* symbolic = archive_entry_symlink(entry)) {
      links_[path] = (path.parent_path() / path_of(symbolic, archive_entry_symlink_w(entry)))
                         .lexically_normal();
    } else if (archive_entry_filetype(entry) == AE_IFREG) {
      if (archive_entry_is_encrypted(entry)) {
        fail_format("the archive is encrypted; unpack it first");
      }
      if (size > std::string().max_size()) throw std::bad_alloc();
      members_[path] = read_data(size);
    }
  }

  bool lies_in_input(std::string_view part) const {
    const std::string_view whole = input_->text();
    return std::less_equal()(whole.data(), part.data()) &&
           std::less_equal()(part.data() + part.size(), whole.data() + whole.size());
  }

  std::shared_ptr<const InputBytes> read_data(std::size_t size) const {
    std::shared_ptr<const InputBytes> stored;
    std::string unpacked;
    const void* start = nullptr;
    std::size_t count = 0;
    la_int64_t offset = 0;
    while (true) {
      const int status = archive_read_data_block(get(), &start, &count, &offset);
      if (status == ARCHIVE_EOF) break;
      // A warning counts as damage too, since that is how libarchive reports a wrong checksum.
      if (status != ARCHIVE_OK) fail_damaged();
      if (offset + count > size) fail_damaged("a member is longer than it says");
      const std::string_view block(static_cast<const char*>(start), count);
      if (count == size && lies_in_input(block)) {
        stored = slice_bytes(input_, block);
      } else if (count > 0) {
        unpacked.reserve(size);
        unpacked.resize(offset);  // A sparse file has holes.
        unpacked += block;
      }
    }
    if (stored) return stored;
    unpacked.resize(size);
    return hold_bytes(std::move(unpacked));
  }

  void check_end() {
    // libarchive takes a tar file that stops between two members for a whole one.
    const la_int64_t end = archive_filter_bytes(get(), 0);
    if (!is_zip(input_->text()) && end - archive_read_header_position(get()) < kTarBlockBytes) {
      fail_damaged("its end mark is missing");
    }
    if (!gzip_) return;
    // The checksum is at the end of the gzip stream, so the rest must be read too.
    std::uint64_t total = end;
    for (std::string_view piece = gzip_->next(); !piece.empty(); piece = gzip_->next()) {
      check_limit(total += piece.size());
    }
    if (gzip_->fault()) fail_damaged();
  }

  void resolve_links() {
    for (const auto& [path, first] : links_) {
      fs::path target = first;
      for (int step = 0; step < kLongestChainOfLinks && links_.contains(target); ++step) {
        target = links_.at(target);
      }
      if (members_.contains(target)) members_[path] = members_.at(target);
    }
  }

  std::shared_ptr<const InputBytes> input_;
  std::uint64_t limit_;
  std::uint64_t unpacked_ = 0;
  // libarchive spells names in the thread's locale, and loses those that the "C" locale lacks.
  std::shared_ptr<void> locale_ = os::use_utf8_locale();
  std::optional<GzipReader> gzip_;
  std::unique_ptr<archive, int (*)(archive*)> archive_{archive_read_new(), archive_read_free};
  Members members_;
  std::map<fs::path, fs::path> links_;
};

}  // namespace

bool is_archive(std::string_view bytes) {
  return is_gzip(bytes) || is_zip(bytes) || is_tar(bytes);
}

Members read_archive(std::shared_ptr<const InputBytes> input) {
  return ArchiveReader(std::move(input)).read();
}

}  // namespace pirkit
