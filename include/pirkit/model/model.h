#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "pirkit/ir/program.h"
#include "pirkit/model/configuration.h"
#include "pirkit/model/options.h"
#include "pirkit/support/version.h"

namespace pirkit {

/// Where a model came from.
struct Origin {
  Format format = Format::Text;
  std::string writer;  ///< The release that wrote it, as far as the file tells.
  std::filesystem::path program_path;
  std::filesystem::path weights_path;  ///< A file or a folder; empty if none was read.
  std::vector<std::string> notes;      ///< Such as a defect in the file that was repaired.
  /// The working directory at the time of loading. The two paths may be relative to it.
  std::filesystem::path base;
  /// The archive that it came in, if any. `program_path` then starts with this path.
  std::filesystem::path archive;
  Configuration configuration;
};

struct SaveReport {
  std::vector<std::filesystem::path> files;  ///< Those that were written, the program first.
  std::vector<std::string> notes;            ///< Such as the releases that load the result.
};

struct SavedBytes {
  std::string program;
  std::string weights;
  std::vector<std::string> notes;
};

/// A verified program with its weights, whatever format it came in.
class Model {
 public:
  /// `source` is a program file, its path without the extension, its folder, or an archive. Models
  /// that are to be compared or to exchange ops need the same `context`.
  static Model load(const std::filesystem::path& source, const LoadOptions& options = {},
                    std::shared_ptr<Context> context = std::make_shared<Context>());

  /// From the contents of a program file and of a combined weights file.
  static Model from_bytes(std::string_view program, std::optional<std::string> weights,
                          const LoadOptions& options = {},
                          std::shared_ptr<Context> context = std::make_shared<Context>());

  /// `program` must be in `context`.
  Model(std::shared_ptr<Context> context, std::unique_ptr<Program> program, Origin origin = {});

  Program& program() const {
    may_be_edited_ = true;
    return *program_;
  }
  const std::shared_ptr<Context>& context() const { return context_; }
  const Origin& origin() const { return origin_; }

  /// A copy in the same context, which shares the data of the weights.
  Model clone() const;

  /// Writes the format that the extension of `destination` names, with Paddle weights in
  /// STEM.pdiparams and the configuration beside it. All of it is written, or nothing changes.
  SaveReport save(const std::filesystem::path& destination, const SaveOptions& options = {}) const&;
  /// The same without the copy, for a model that is not needed afterwards.
  SaveReport save(const std::filesystem::path& destination, const SaveOptions& options = {}) &&;

  SavedBytes to_bytes(Format format, const SaveOptions& options = {}) const;

  /// The text form of the program as the target in `options` gets it. It is for reading: the ops
  /// may be in older forms, or of the `onnx` dialect.
  std::string lowered_text(const SaveOptions& options) const;

  /// Throws what is wrong with the program, its declared types or its weights; with a target in
  /// `options`, also all that stands in the way of that. Writes nothing.
  void check(const SaveOptions& options = {}) const;

 private:
  void verify_edits() const;

  std::shared_ptr<Context> context_;
  std::unique_ptr<Program> program_;
  Origin origin_;
  mutable bool may_be_edited_ = true;  // If not, the program need not be verified again.
};

}  // namespace pirkit
