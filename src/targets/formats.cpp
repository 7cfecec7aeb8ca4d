#include <algorithm>
#include <array>

#include "pirkit/targets/options.h"
#include "support/format.h"
#include "support/paths.h"
#include "support/text.h"

namespace pirkit {
namespace {

struct FormatFacts {
  Format format;
  std::string_view name;
  std::string_view extension;
};

// In the order of the enum.
constexpr auto kFormats = std::to_array<FormatFacts>({
    {Format::PirJson, "PIR JSON", ".json"},
    {Format::ProgramDesc, "ProgramDesc", ".pdmodel"},
    {Format::Text, "PIR text", ".pir"},
    {Format::Onnx, "ONNX", ".onnx"},
    {Format::Safetensors, "safetensors", ".safetensors"},
    {Format::PyTorch, "PyTorch", ".py"},
});

const FormatFacts& facts(Format format) {
  return kFormats.at(static_cast<std::size_t>(format));
}

}  // namespace

std::string_view format_name(Format format) {
  return facts(format).name;
}

std::string_view format_extension(Format format) {
  return facts(format).extension;
}

Format format_for_path(const std::filesystem::path& path) {
  const std::string extension = to_utf8(path.extension());
  const auto found = std::ranges::find(kFormats, extension, &FormatFacts::extension);
  if (found != kFormats.end()) return found->format;
  const std::string choices = join(kFormats, ", ", [](const auto& row) { return row.extension; });
  throw Error(ErrorKind::Usage, "the extension picks the format, and must be one of " + choices, {},
              to_utf8(path));
}

}  // namespace pirkit
