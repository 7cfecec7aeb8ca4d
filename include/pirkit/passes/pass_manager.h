#pragma once

#include <chrono>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "pirkit/ir/program.h"
#include "pirkit/passes/passes.h"

namespace pirkit {

struct Pass {
  std::string name;
  std::string summary;  ///< One line, for `--help`.
  std::function<void(Program&)> run;
};

/// Called after a pass has run, with the program as it is then and the time that the pass took.
using PassObserver = std::function<void(const Pass&, Program&, std::chrono::duration<double>)>;

/// The passes that can be asked for by name.
std::vector<Pass> builtin_passes();

/// Runs passes in the order in which they were added.
class PassManager {
 public:
  /// For Paddle, a run ends with `isolate_storage`, so passes can ignore how its executor reuses
  /// memory.
  explicit PassManager(RunsIn runtime = RunsIn::Paddle);

  PassManager& add(Pass pass);
  /// One of `builtin_passes`. An unknown name is a usage error.
  PassManager& add(std::string_view name);
  const std::vector<Pass>& passes() const { return passes_; }

  /// Whether to verify the program after each pass. By default, only debug builds of pirkit do.
  void set_verify_each(bool verify_each) { verify_each_ = verify_each; }

  void set_observer(PassObserver observer) { observer_ = std::move(observer); }

  /// An error names the pass that it arose in.
  void run(Program& program) const;

 private:
  std::vector<Pass> passes_;
  RunsIn runtime_;
  bool verify_each_;
  PassObserver observer_;
};

}  // namespace pirkit
