#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace pirkit {

/// A string interned in a Context: the name of an op, an attribute or a value. May be empty.
class Identifier {
 public:
  struct Storage {
    std::string_view text;
    std::uint32_t index;
  };

  Identifier() = default;
  explicit Identifier(const Storage* storage) : storage_(storage) {}

  std::string_view str() const { return storage_ ? storage_->text : std::string_view(); }
  operator std::string_view() const { return str(); }
  bool empty() const { return storage_ == nullptr; }

  /// Dense within its context, so that a side table is a vector. The empty identifier has 0.
  std::uint32_t index() const { return storage_ ? storage_->index : 0; }

  bool operator==(const Identifier&) const = default;
  // Always inlined, so that a comparison with a literal takes only one or two instructions.
  [[gnu::always_inline, gnu::flatten]] bool operator==(std::string_view text) const {
    const std::string_view own = str();
    if (own.size() != text.size()) return false;
    return own.data() == text.data() ||
           std::char_traits<char>::compare(own.data(), text.data(), text.size()) == 0;
  }

 private:
  const Storage* storage_ = nullptr;
};

}  // namespace pirkit
