#pragma once

// What each command does, once its arguments are parsed. Each returns the exit status.

#include <filesystem>
#include <string>
#include <vector>

#include "pirkit/model/model.h"

namespace pirkit::cli {

inline constexpr int kDone = 0;
inline constexpr int kBadInput = 1;
inline constexpr int kDifferent = 1;
inline constexpr int kBadUsage = 2;
inline constexpr int kInternalError = 3;

struct Request {
  std::filesystem::path source;
  std::filesystem::path other;                 ///< The destination, or the second model of `diff`.
  std::vector<std::filesystem::path> records;  ///< Not in `load`, since `diff` loads two models.
  LoadOptions load = {.mapped = true};
  SaveOptions save;
  bool json = false;
  bool shows_all = false;  ///< Minor differences, or every op of a picture.
  bool quiet = false;
};

int convert(const Request& request);
int info(const Request& request);
int print(const Request& request);
int check(const Request& request);
int diff(const Request& request);
int view(const Request& request);
int ops(const Request& request);

/// Throws if Ctrl-C or a similar signal has arrived, so that the temporary files are removed.
/// Before the first call, such a signal ends the process at once. After it, the signal waits for
/// the next call.
void stop_if_interrupted();

/// A context that has the records of `request`.
std::shared_ptr<Context> context_for(const Request& request);

/// Loads `source` as `request` says, and shows the reader's notes.
Model load(const std::filesystem::path& source, const Request& request,
           std::shared_ptr<Context> context);
/// The source of a command that needs no weights.
Model load_program(const Request& request);

}  // namespace pirkit::cli
