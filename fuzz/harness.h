#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>

#include "pirkit/ir/context.h"
#include "pirkit/support/error.h"

namespace pirkit::fuzz {

inline std::string_view as_text(const std::uint8_t* data, std::size_t size) {
  return {reinterpret_cast<const char*>(data), size};
}

/// Parsing the records anew for each input would take most of the time, so inputs share a context.
/// It is renewed now and then, since it only grows.
inline const std::shared_ptr<Context>& shared_context() {
  constexpr int kUsesPerContext = 20000;
  static std::shared_ptr<Context> context;
  static int uses = 0;
  if (uses++ % kUsesPerContext == 0) context = std::make_shared<Context>();
  return context;
}

/// Whether `work` ran to its end. An internal error is a finding, as is any exception but an Error.
template <class Work>
bool succeeds(Work work) {
  try {
    work();
    return true;
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::Internal) throw;
    return false;
  }
}

}  // namespace pirkit::fuzz
