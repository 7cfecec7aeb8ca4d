#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "pirkit/ir/operation.h"

namespace pirkit {

/// Runs `work`, which rewrites `program`. If that ends in a `BadEdit` or a `std::logic_error`, the
/// error is the program's where one of its own ops cannot run, and an internal one otherwise.
void blame(const Program& program, FunctionRef<void()> work);

/// Runs `convert`, which deals with `op`, and returns the reason if it refuses. Every other error
/// passes through, with the place of `op`.
std::optional<std::string> refusal_of(const Operation& op, FunctionRef<void()> convert);

/// Everything that stands in the way of a conversion, so that the user learns of it all at once.
class Obstacles {
 public:
  void add(std::string_view op_name, std::string place, std::string reason);
  void add(const Operation& op, std::string reason);

  /// Runs `convert`. If that refuses, notes it against `op` and returns false.
  bool attempt(const Operation& op, FunctionRef<void()> convert);

  bool empty() const { return groups_.empty(); }

  /// Throws one error, "cannot `goal`:", with a line for each op and reason: its count and its
  /// first place. `advice` is a last line.
  void throw_if_any(std::string_view goal, std::string_view advice = {}) const;

 private:
  struct Group {
    std::size_t count = 0;
    std::string first_place;
  };

  std::map<std::pair<std::string, std::string>, Group> groups_;  // By op name and reason.
};

}  // namespace pirkit
