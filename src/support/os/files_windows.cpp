#include <algorithm>
#include <array>
#include <chrono>
#include <thread>
#include <utility>

#include "support/format.h"
#include "support/os/files.h"
#include "support/os/windows.h"
#include "support/paths.h"

namespace pirkit::os {
namespace {

constexpr DWORD kShareAll = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;
constexpr std::size_t kLargestTransfer = std::size_t{1} << 30;

HANDLE native(std::intptr_t handle) {
  return reinterpret_cast<HANDLE>(handle);
}

HANDLE open_handle(const Path& path, DWORD access, DWORD creation, DWORD flags = 0) {
  return CreateFileW(path.c_str(), access, kShareAll, nullptr, creation, flags, nullptr);
}

/// The error's text in UTF-8. `error_code::message` would give it in the legacy code page.
std::string message_of(std::error_code error) {
  if (error.category() != std::system_category()) return error.message();
  if (error.value() == ERROR_SHARING_VIOLATION) return "another program has it open";
  if (error.value() == ERROR_ACCESS_DENIED) {
    return "access is denied; it may be read-only, or another program may have it open";
  }
  std::array<wchar_t, 512> buffer = {};
  const DWORD length =
      FormatMessageW(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS, nullptr,
                     error.value(), 0, buffer.data(), buffer.size(), nullptr);
  const std::wstring_view text(buffer.data(), length);
  return to_utf8(text.substr(0, text.find_last_not_of(L".\r\n ") + 1));
}

class View final : public InputBytes {
 public:
  View(const void* start, std::size_t size) : text_(static_cast<const char*>(start), size) {}
  View(const View&) = delete;
  View& operator=(const View&) = delete;
  ~View() override { UnmapViewOfFile(text_.data()); }

  std::string_view text() const override { return text_; }

 private:
  std::string_view text_;
};

/// Windows cannot lock a folder, so the lock is a mutex named after its volume and file index.
HANDLE mutex_of(const Path& folder) {
  const OwnedHandle opened(open_handle(folder, 0, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS));
  BY_HANDLE_FILE_INFORMATION facts = {};
  if (!GetFileInformationByHandle(opened.get(), &facts)) return nullptr;
  const std::string name = strformat("Global\\pirkit-{:x}-{:x}-{:x}", facts.dwVolumeSerialNumber,
                                     facts.nFileIndexHigh, facts.nFileIndexLow);
  return CreateMutexA(nullptr, FALSE, name.c_str());
}

}  // namespace

std::error_code last_error() {
  return {static_cast<int>(GetLastError()), std::system_category()};
}

void fail_system(const Path& path, std::string_view action, std::error_code error) {
  throw Error(ErrorKind::Io, strformat("cannot {}: {}", action, message_of(error)), {},
              to_utf8(path));
}

File File::open(const Path& path) {
  // Without FILE_FLAG_BACKUP_SEMANTICS, a folder would give the misleading "access is denied".
  HANDLE opened = open_handle(path, GENERIC_READ, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS);
  if (opened == INVALID_HANDLE_VALUE) fail_system(path, "open it", last_error());
  BY_HANDLE_FILE_INFORMATION facts = {};
  if (GetFileType(opened) == FILE_TYPE_DISK && GetFileInformationByHandle(opened, &facts) &&
      (facts.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY) == 0) {
    return {reinterpret_cast<std::intptr_t>(opened), path};
  }
  CloseHandle(opened);
  throw Error(ErrorKind::Io, "it is not a regular file", {}, to_utf8(path));
}

File File::create(const Path& path, const Path& known_as) {
  HANDLE opened = open_handle(path, GENERIC_WRITE, CREATE_NEW);
  if (opened == INVALID_HANDLE_VALUE) fail_system(known_as, "create it", last_error());
  return {reinterpret_cast<std::intptr_t>(opened), known_as};
}

File::~File() {
  if (handle_ != kClosed) CloseHandle(native(handle_));
}

std::uint64_t File::size() const {
  LARGE_INTEGER size = {};
  if (!GetFileSizeEx(native(handle_), &size)) fail_system(name_, "open it", last_error());
  return size.QuadPart;
}

std::size_t File::read(std::span<char> buffer) {
  auto count = static_cast<DWORD>(std::min(buffer.size(), kLargestTransfer));
  if (!ReadFile(native(handle_), buffer.data(), count, &count, nullptr)) {
    fail_system(name_, "read it", last_error());
  }
  return count;
}

std::size_t File::write(std::span<const std::byte> bytes) {
  auto count = static_cast<DWORD>(std::min(bytes.size(), kLargestTransfer));
  if (!WriteFile(native(handle_), bytes.data(), count, &count, nullptr)) {
    fail_system(name_, "write it", last_error());
  }
  return count;
}

std::shared_ptr<const InputBytes> File::map() const {
  const std::size_t length = size();
  const OwnedHandle mapping(
      CreateFileMappingW(native(handle_), nullptr, PAGE_READONLY, 0, 0, nullptr));
  const void* start =
      mapping.is_valid() ? MapViewOfFile(mapping.get(), FILE_MAP_READ, 0, 0, length) : nullptr;
  if (!start) fail_system(name_, "map it", last_error());
  return std::make_shared<View>(start, length);
}

/// A new file has the permissions that its folder hands down, as the old one most likely had.
void File::take_permissions_of(const Path& /*other*/) {}

void File::sync() {
  if (!FlushFileBuffers(native(handle_))) fail_system(name_, "sync it", last_error());
}

void File::close() {
  if (!CloseHandle(native(std::exchange(handle_, kClosed)))) {
    fail_system(name_, "write it", last_error());
  }
}

std::error_code rename(const Path& from, const Path& to) {
  // A virus scanner or the search index holds a new file for a moment.
  constexpr int kTries = 20;
  for (int tries = 1; !MoveFileExW(from.c_str(), to.c_str(), MOVEFILE_REPLACE_EXISTING); ++tries) {
    const std::error_code error = last_error();
    const bool is_held =
        error.value() == ERROR_SHARING_VIOLATION || error.value() == ERROR_ACCESS_DENIED;
    if (!is_held || tries == kTries) return error;
    std::this_thread::sleep_for(std::chrono::milliseconds(25));
  }
  return {};
}

void remove_file(const Path& path) {
  // DeleteFile would refuse a file that is read-only or mapped.
  SetFileAttributesW(path.c_str(), FILE_ATTRIBUTE_NORMAL);
  const OwnedHandle doomed(open_handle(path, DELETE, OPEN_EXISTING,
                                       FILE_FLAG_DELETE_ON_CLOSE | FILE_FLAG_OPEN_REPARSE_POINT));
}

FolderLock::FolderLock(const Path& folder)
    : handle_(reinterpret_cast<std::intptr_t>(mutex_of(folder))) {}

FolderLock::~FolderLock() {
  const OwnedHandle mutex(native(handle_));
  if (mutex.is_valid()) ReleaseMutex(mutex.get());
}

bool FolderLock::try_lock() {
  return WaitForSingleObject(native(handle_), 0) != WAIT_TIMEOUT;
}

}  // namespace pirkit::os
