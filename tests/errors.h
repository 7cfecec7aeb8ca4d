#pragma once

#include <string>

#include "pirkit/support/error.h"

namespace pirkit {

/// The message of the Error that `action` throws; "no error" if it throws none.
template <class Action>
std::string error_of(Action action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

}  // namespace pirkit
