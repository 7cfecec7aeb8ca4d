#pragma once

// What a save would do to the files that are already in its folder. No other model may change.

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "pirkit/model/model.h"

namespace pirkit {

using TensorList = std::vector<const Tensor*>;

/// Throws unless `path` is absent, empty or a model.
void check_is_replaceable(const std::filesystem::path& path);

/// Throws unless each file of a PyTorch model is absent, empty, or as pirkit wrote it.
void check_is_unedited(const std::filesystem::path& source, const std::filesystem::path& weights);

/// The files around a program that is to be written, with its weights in STEM.pdiparams.
class Neighbours {
 public:
  /// `origin` is that of the model which is being saved.
  Neighbours(Context& context, std::filesystem::path program, const Origin& origin);

  /// Throws if putting `tensors` in STEM.pdiparams would give another program other weights.
  /// Returns whether that file is another program's and holds them already, so that it must stay.
  bool check_weights(const TensorList& tensors) const;

 private:
  std::vector<std::filesystem::path> namesakes() const;
  bool is_source_that_stays(const std::filesystem::path& program) const;
  bool needs_the_weights(const std::filesystem::path& program) const;
  std::optional<std::string> other_reader() const;
  bool would_keep_its_weights(const std::filesystem::path& program,
                              const TensorList& tensors) const;

  Context& context_;
  std::filesystem::path program_;
  std::filesystem::path weights_;
  std::filesystem::path source_program_;  // Empty for a model that came from memory.
  std::filesystem::path source_weights_;
};

/// Whether the external data `data` is named by the ONNX file `model`, and by no other beside it.
bool owns_external_data(const std::filesystem::path& model, const std::filesystem::path& data);

}  // namespace pirkit
