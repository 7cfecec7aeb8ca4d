#pragma once

// One way in for each format: a codec, joined to the import that it needs.

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "pirkit/ir/program.h"
#include "pirkit/model/options.h"
#include "pirkit/support/sink.h"

namespace pirkit {

/// A tensor that a program expects in its weights file.
struct StoredWeight {
  std::string name;
  Type type;  ///< As declared. Null for selected rows or a vocabulary, which are not compared.

  /// Paddle's quantisers store two kinds of weight with another type than they declare.
  enum class Role : std::uint8_t {
    Plain,
    Levels,  ///< Only `dequantize_linear` reads it. It may be int8 though it is declared a float.
    Scale,   ///< It may have more axes of size 1.
  };
  Role role = Role::Plain;
  /// Whether a source with names may lack it, as a checkpoint lacks the state of the optimiser.
  bool is_optional = false;
};

struct Source {
  std::unique_ptr<Program> program;
  /// The release that wrote the file, as far as the file tells: "Paddle 2.4.1".
  std::string writer;
  /// The weights file's records in order, where they are not `parameters_of(*program)`.
  std::optional<std::vector<StoredWeight>> stored;
  /// What the user should know, such as a defect in the file that was repaired.
  std::vector<std::string> notes;
};

// The result is not verified yet, and has no weights.
Source read_json_source(Context& context, std::string_view bytes);
Source read_text_source(Context& context, std::string_view bytes);
Source read_legacy_source(Context& context, std::string_view bytes);

/// What the weights file of the program at this path must hold, in its order.
std::vector<StoredWeight> expected_weights(Context& context, const std::filesystem::path& program);

}  // namespace pirkit
