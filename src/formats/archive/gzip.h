#pragma once

#include <string>
#include <string_view>

#define ZLIB_CONST
#include <zlib.h>

namespace pirkit {

bool is_gzip(std::string_view bytes);

/// libarchive has a gzip filter, but that skips the checksum, and so hands out damaged weights.
class GzipReader {
 public:
  explicit GzipReader(std::string_view compressed);
  GzipReader(const GzipReader&) = delete;
  GzipReader& operator=(const GzipReader&) = delete;
  ~GzipReader() { inflateEnd(&stream_); }

  /// The next piece, valid until the next call. It is empty at the end, and after a fault.
  std::string_view next() noexcept;
  /// What is wrong with the data, or null.
  const char* fault() const { return fault_; }

 private:
  z_stream stream_ = {};
  std::string_view rest_;
  std::string buffer_;
  bool is_done_ = false;
  const char* fault_ = nullptr;
};

}  // namespace pirkit
