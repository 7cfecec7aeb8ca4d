#pragma once

// What the files for Windows share.

#define NOMINMAX 1
#define WIN32_LEAN_AND_MEAN
#include <windows.h>

namespace pirkit::os {

/// Closes its handle when it is destroyed. Both null and INVALID_HANDLE_VALUE mean "no handle".
class OwnedHandle {
 public:
  explicit OwnedHandle(HANDLE handle) : handle_(handle) {}
  OwnedHandle(const OwnedHandle&) = delete;
  OwnedHandle& operator=(const OwnedHandle&) = delete;
  ~OwnedHandle() {
    if (is_valid()) CloseHandle(handle_);
  }

  HANDLE get() const { return handle_; }
  bool is_valid() const { return handle_ && handle_ != INVALID_HANDLE_VALUE; }

 private:
  HANDLE handle_;
};

}  // namespace pirkit::os
