#pragma once

// One way in and one way out for each format: a codec, joined to the conversion that it needs.

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "pirkit/ir/program.h"
#include "pirkit/model/options.h"
#include "support/sink.h"

namespace pirkit {

/// A tensor that a program expects in its weights file.
struct StoredWeight {
  std::string name;
  Type type;  ///< As declared. Null for selected rows or a vocabulary, which are not compared.

  /// Paddle's quantisers store two kinds of weight otherwise than they declare them.
  enum class Role : std::uint8_t {
    Plain,
    Levels,  ///< Only `dequantize_linear` reads it. It may be int8 though it is declared a float.
    Scale,   ///< It may have more axes of size 1.
  };
  Role role = Role::Plain;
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

/// Where a program goes. Nothing becomes visible unless the whole save succeeds.
class Destination {
 public:
  virtual ~Destination() = default;

  virtual Sink& program() = 0;
  /// A second file, for ONNX's external data, and the name by which the first refers to it.
  virtual Sink& external_data() = 0;
  virtual std::string external_data_name() const = 0;

  /// Whether this is a dry run, which needs no weights.
  virtual bool discards() const { return false; }
};

struct Written {
  /// The names that the Paddle weights file must hold, in its order, where they are not
  /// `parameters_of(program)`.
  std::optional<std::vector<std::string>> weights;
  std::vector<std::string> notes;
};

// Each gets a verified program that has had its surgery, and may change it at will. Paddle's
// formats get it after the passes that were asked for; `write_onnx` runs those itself.
Written write_json(Program& program, const SaveOptions& options, Destination& destination);
Written write_text(Program& program, const SaveOptions& options, Destination& destination);
Written write_legacy(Program& program, const SaveOptions& options, Destination& destination);
Written write_onnx(Program& program, const SaveOptions& options, Destination& destination);

}  // namespace pirkit
