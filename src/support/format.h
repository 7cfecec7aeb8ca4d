#pragma once

#include <string>

#include <fmt/core.h>

#include "pirkit/support/error.h"

namespace pirkit {

namespace detail {
// Out of line, so that fmt's formatting code is compiled once and not in every file.
std::string format_erased(fmt::string_view pattern, fmt::format_args args);
[[noreturn]] void fail_erased(ErrorKind kind, fmt::string_view pattern, fmt::format_args args);
}  // namespace detail

template <class... Args>
using Pattern = fmt::format_string<const Args&...>;

/// `fmt::format`, for numbers and strings.
template <class... Args>
std::string strformat(Pattern<Args...> pattern, const Args&... args) {
  return detail::format_erased(pattern, fmt::make_format_args(args...));
}

template <class... Args>
[[noreturn]] void fail(ErrorKind kind, Pattern<Args...> pattern, const Args&... args) {
  detail::fail_erased(kind, pattern, fmt::make_format_args(args...));
}

/// The input's bytes are not what their format allows.
template <class... Args>
[[noreturn]] void fail_format(Pattern<Args...> pattern, const Args&... args) {
  detail::fail_erased(ErrorKind::Format, pattern, fmt::make_format_args(args...));
}

/// The program, or an edit of it, breaks a rule.
template <class... Args>
[[noreturn]] void fail_invalid(Pattern<Args...> pattern, const Args&... args) {
  detail::fail_erased(ErrorKind::Invalid, pattern, fmt::make_format_args(args...));
}

/// The target cannot express the op at hand. Converters gather these in `Obstacles`.
template <class... Args>
[[noreturn]] void refuse(Pattern<Args...> pattern, const Args&... args) {
  detail::fail_erased(ErrorKind::Unconvertible, pattern, fmt::make_format_args(args...));
}

/// pirkit has broken one of its own rules. No code that catches an Error may go on after this one.
template <class... Args>
[[noreturn]] void fail_internal(Pattern<Args...> pattern, const Args&... args) {
  fail(ErrorKind::Internal, "internal error, please report it: {}", strformat(pattern, args...));
}

/// For a handler that goes on after a fault of the input.
inline void rethrow_if_internal(const Error& error) {
  if (error.kind() == ErrorKind::Internal) throw;
}

}  // namespace pirkit
