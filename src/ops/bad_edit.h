#pragma once

#include <utility>

#include "pirkit/support/error.h"

namespace pirkit {

/// An edit that cannot be made, such as building an op whose operands do not fit. To a caller of
/// the library it is `Invalid`. Where one of our own rewrites asked for it, `blame` finds the
/// cause.
class BadEdit final : public Error {
 public:
  explicit BadEdit(Error error) : Error(std::move(error)) {}
};

/// Runs `build`, which makes one op, and marks the faults that it finds in that op.
template <class Build>
decltype(auto) building_an_op(Build build) {
  try {
    return build();
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::Invalid) throw;
    throw BadEdit(error);
  }
}

}  // namespace pirkit
