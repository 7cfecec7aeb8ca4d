#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

namespace pirkit {

/// Where a writer puts its bytes. Small writes are cheap: a sink buffers them.
class Sink {
 public:
  virtual ~Sink() = default;

  virtual void write(std::span<const std::byte> bytes) = 0;
  void write(std::string_view text) { write(std::as_bytes(std::span(text))); }
};

class StringSink final : public Sink {
 public:
  explicit StringSink(std::string& text) : text_(&text) {}

  using Sink::write;
  void write(std::span<const std::byte> bytes) override {
    text_->append(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  }

 private:
  std::string* text_;
};

}  // namespace pirkit
