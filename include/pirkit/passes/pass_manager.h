#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "pirkit/ir/program.h"

namespace pirkit {

struct Pass {
  std::string name;
  std::string summary;  ///< One line, for `--help`.
  std::function<void(Program&)> run;
};

/// The passes that can be asked for by name.
std::vector<Pass> builtin_passes();

/// Runs passes in the order in which they were added.
class PassManager {
 public:
  PassManager();

  PassManager& add(Pass pass);
  /// One of `builtin_passes`. An unknown name is a usage error.
  PassManager& add(std::string_view name);
  const std::vector<Pass>& passes() const { return passes_; }

  /// Whether to verify the program after each pass. By default, only debug builds of pirkit do.
  void set_verify_each(bool verify_each) { verify_each_ = verify_each; }

  /// An error names the pass that it arose in.
  void run(Program& program) const;

 private:
  std::vector<Pass> passes_;
  bool verify_each_;
};

}  // namespace pirkit
