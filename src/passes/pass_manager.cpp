#include "pirkit/passes/pass_manager.h"

#include "pirkit/ops/verify.h"
#include "support/format.h"
#include "support/text.h"

namespace pirkit {
namespace {

#ifdef NDEBUG
constexpr bool kIsDebugBuild = false;
#else
constexpr bool kIsDebugBuild = true;
#endif

}  // namespace

PassManager::PassManager(RunsIn runtime) : runtime_(runtime), verify_each_(kIsDebugBuild) {}

PassManager& PassManager::add(Pass pass) {
  passes_.push_back(std::move(pass));
  return *this;
}

PassManager& PassManager::add(std::string_view name) {
  const std::vector<Pass> known = builtin_passes();
  std::vector<std::string_view> names;
  for (const Pass& pass : known) {
    if (pass.name == name) return add(pass);
    names.push_back(pass.name);
  }
  const std::string nearest = suggest(name, names);
  fail(ErrorKind::Usage, "there is no pass {}{}", quote(name),
       nearest.empty() ? "; the passes are " + join(names, ", ") : nearest);
}

void PassManager::run(Program& program) const {
  for (const Pass& pass : passes_) {
    try {
      const auto start = std::chrono::steady_clock::now();
      pass.run(program);
      if (observer_) observer_(pass, program, std::chrono::steady_clock::now() - start);
      if (verify_each_) verify(program);
    } catch (Error& error) {
      // In place, so that a BadEdit stays one.
      error = Error(error.kind(), strformat("in pass {}: {}", pass.name, error.cause()),
                    error.place(), error.file());
      throw;
    }
  }
  if (runtime_ == RunsIn::Paddle) isolate_storage(program);
}

}  // namespace pirkit
