#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "support/lexer.h"

namespace pirkit {

/// A C++ function that records call by name. Each family of hooks lists its own in a table.
template <class Function>
struct Hook {
  std::string_view name;
  Function* function;
};

template <class Function>
using HookTable = std::vector<Hook<Function>>;

/// Reads the name of a hook, and fails unless one of `families` has it.
template <class Function>
Function* parse_hook(Lexer& lexer, std::span<const HookTable<Function>> families) {
  for (const HookTable<Function>& family : families) {
    for (const Hook<Function>& hook : family) {
      if (lexer.accept(hook.name)) return hook.function;
    }
  }
  lexer.fail_expected("the name of a hook");
}

}  // namespace pirkit
