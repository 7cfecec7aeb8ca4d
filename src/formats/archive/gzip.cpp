#include "formats/archive/gzip.h"

#include <algorithm>
#include <limits>
#include <new>

namespace pirkit {
namespace {

constexpr std::size_t kPieceBytes = std::size_t{256} << 10;
constexpr int kWithGzipWrapper = 16;

}  // namespace

bool is_gzip(std::string_view bytes) {
  return bytes.starts_with("\x1f\x8b");
}

GzipReader::GzipReader(std::string_view compressed)
    : rest_(compressed), buffer_(kPieceBytes, '\0') {
  if (inflateInit2(&stream_, MAX_WBITS + kWithGzipWrapper) != Z_OK) throw std::bad_alloc();
}

std::string_view GzipReader::next() noexcept {
  stream_.next_out = reinterpret_cast<Bytef*>(buffer_.data());
  stream_.avail_out = kPieceBytes;
  while (!is_done_ && !fault_ && stream_.avail_out > 0) {
    const auto offered = std::min<std::size_t>(rest_.size(), std::numeric_limits<uInt>::max());
    stream_.next_in = reinterpret_cast<const Bytef*>(rest_.data());
    stream_.avail_in = static_cast<uInt>(offered);
    const int status = inflate(&stream_, Z_NO_FLUSH);
    rest_.remove_prefix(offered - stream_.avail_in);
    if (status == Z_STREAM_END) {
      // Parallel compressors write one stream after another.
      is_done_ = !is_gzip(rest_);
      inflateReset(&stream_);
    } else if (status != Z_OK) {
      fault_ = stream_.msg ? stream_.msg : "the compressed data ends early";
    }
  }
  return std::string_view(buffer_).substr(0, fault_ ? 0 : kPieceBytes - stream_.avail_out);
}

}  // namespace pirkit
