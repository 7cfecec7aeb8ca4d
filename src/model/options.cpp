#include "pirkit/model/options.h"

#include <algorithm>
#include <array>

#include "support/format.h"
#include "support/text.h"

namespace pirkit {
namespace {

struct FormatFacts {
  Format format;
  std::string_view name;
  std::string_view extension;
};

struct TargetFacts {
  Target target;
  std::string_view name;
  Format format;
  std::optional<int> pir_version;
};

// Each in the order of its enum.
constexpr auto kFormats = std::to_array<FormatFacts>({
    {Format::PirJson, "PIR JSON", ".json"},
    {Format::ProgramDesc, "ProgramDesc", ".pdmodel"},
    {Format::Text, "PIR text", ".pir"},
    {Format::Onnx, "ONNX", ".onnx"},
});

constexpr auto kTargets = std::to_array<TargetFacts>({
    {Target::Paddle33, "paddle-3.3", Format::PirJson, 4},
    {Target::Paddle32, "paddle-3.2", Format::PirJson, 3},
    {Target::Paddle31, "paddle-3.1", Format::PirJson, 2},
    {Target::Paddle30, "paddle-3.0", Format::PirJson, 1},
    {Target::Paddle26, "paddle-2.6", Format::ProgramDesc, {}},
    {Target::OpenVino, "openvino", Format::ProgramDesc, {}},
    {Target::Lite, "lite", Format::ProgramDesc, {}},
    {Target::Onnx, "onnx", Format::Onnx, {}},
});

const FormatFacts& facts(Format format) {
  return kFormats.at(static_cast<std::size_t>(format));
}

const TargetFacts& facts(Target target) {
  return kTargets.at(static_cast<std::size_t>(target));
}

}  // namespace

std::string_view format_name(Format format) {
  return facts(format).name;
}

std::string_view format_extension(Format format) {
  return facts(format).extension;
}

Format format_for_path(const std::filesystem::path& path) {
  const std::string extension = path.extension().string();
  const auto* found = std::ranges::find(kFormats, extension, &FormatFacts::extension);
  if (found != kFormats.end()) return found->format;
  const std::string choices = join(kFormats, ", ", [](const auto& row) { return row.extension; });
  throw Error(ErrorKind::Usage, "the extension picks the format, and must be one of " + choices, {},
              path.string());
}

std::vector<Target> all_targets() {
  std::vector<Target> targets(kTargets.size());
  std::ranges::transform(kTargets, targets.begin(), &TargetFacts::target);
  return targets;
}

std::string_view target_name(Target target) {
  return facts(target).name;
}

Target target_from_name(std::string_view name) {
  const auto* found = std::ranges::find(kTargets, name, &TargetFacts::name);
  if (found != kTargets.end()) return found->target;
  fail(ErrorKind::Usage, "there is no target {}; the targets are {}", quote(name),
       join(all_targets(), ", ", target_name));
}

Format format_of(Target target) {
  return facts(target).format;
}

std::optional<int> pir_version_of(Target target) {
  return facts(target).pir_version;
}

}  // namespace pirkit
