#pragma once

#include <optional>
#include <string_view>

#include "support/intern_table.h"

namespace pirkit {

/// What pieces of a file decode to. Most of a program is the same few types and attributes over and
/// over, so a reader knows them by their bytes, which must outlive the memo.
template <class Decoded>
class Memo {
 public:
  /// Calls `decode()` if these bytes are new.
  template <class Decode>
  const Decoded& get(std::string_view bytes, Decode decode) {
    Entry& entry = entries_[bytes];
    if (!entry.decoded) entry.decoded.emplace(decode());
    return *entry.decoded;
  }

 private:
  struct Entry {
    std::string_view name;
    std::optional<Decoded> decoded;
  };

  NameTable<Entry> entries_;
};

}  // namespace pirkit
