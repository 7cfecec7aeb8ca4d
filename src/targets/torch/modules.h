// Cuts the statements into modules, along the layers that Paddle recorded.
#pragma once

#include <map>

#include "targets/torch/functions.h"

namespace pirkit::torch {

struct Module {
  std::string layer;  ///< The class of Paddle's layer.
  FunctionText forward;
  std::vector<Id> members;  ///< Those that `forward` reads, in the order in which it does.
  /// Whether `forward` only calls each of them once, with what the one before gave.
  bool is_chain = false;
  std::vector<Id> owned = {};
  /// What it reads of the members that a module further out owns. `forward` is given these.
  std::vector<Id> shared = {};
};

/// By their ids as members, which this adds to `script`. Each comes after those that it calls, and
/// the model itself is the last. A layer that runs several times on the same weights is one module.
std::map<Id, Module> cut_into_modules(Script& script, const std::vector<std::string>& input_names);

}  // namespace pirkit::torch
