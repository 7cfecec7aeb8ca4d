#pragma once

#include <array>
#include <charconv>
#include <cstdint>
#include <cstring>
#include <memory>
#include <string_view>

#include "pirkit/support/sink.h"

namespace pirkit {

/// Gathers many small pieces of text for a sink. A short literal costs a store or two, where
/// appending it to a string is a call.
class TextBuffer {
 public:
  explicit TextBuffer(Sink& sink) : sink_(sink) {}

  TextBuffer& operator<<(char letter) { return *this << std::string_view(&letter, 1); }

  [[gnu::always_inline]] TextBuffer& operator<<(std::string_view text) {
    if (text.size() > kSize - used_) return overflow(text);
    std::memcpy(letters_->data() + used_, text.data(), text.size());
    used_ += text.size();
    return *this;
  }

  TextBuffer& operator<<(std::int64_t number) {
    std::array<char, 24> digits;
    char* end = std::to_chars(digits.data(), digits.data() + digits.size(), number).ptr;
    return *this << std::string_view(digits.data(), end);
  }

  void flush() {
    sink_.write(std::string_view(letters_->data(), used_));
    used_ = 0;
  }

 private:
  static constexpr std::size_t kSize = std::size_t{128} << 10;
  using Letters = std::array<char, kSize>;

  /// Flushes only a full buffer, which a file can write without copying it to its own buffer.
  TextBuffer& overflow(std::string_view text) {
    while (!text.empty()) {
      if (used_ == kSize) flush();
      const std::size_t count = text.copy(letters_->data() + used_, kSize - used_);
      used_ += count;
      text.remove_prefix(count);
    }
    return *this;
  }

  Sink& sink_;
  std::unique_ptr<Letters> letters_ = std::make_unique_for_overwrite<Letters>();
  std::size_t used_ = 0;
};

}  // namespace pirkit
