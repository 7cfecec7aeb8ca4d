#include "flags.h"

#include <array>
#include <sstream>

#include "option_values.h"
#include "pirkit/ir/walk.h"
#include "pirkit/ops/interface.h"
#include "pirkit/passes/pass_manager.h"
#include "support/format.h"
#include "support/text.h"
#include "targets/onnx/graph.h"

namespace pirkit::fuzz {
namespace {

std::string target_flags(Chooser& choose) {
  // Each as often as its share of the code asks for.
  static constexpr std::array kLargeTargets = {"paddle-2.6", "openvino", "lite", "paddle-3.0",
                                               "torch"};
  if (choose.one_in(32)) return "";
  if (choose.one_in(3)) {
    const std::span<const Target> targets = builtin_targets();
    const Target& target = choose.among(targets);
    return " --target " + target.name + (target.computes_in_32_bits ? " --narrow" : "");
  }
  if (!choose.one_in(3)) return strformat(" --target {}", choose.among(kLargeTargets));
  std::string flags = " --target onnx";
  if (choose.one_in(2)) {
    const std::size_t step = choose.below(onnx::kHighestOpset - onnx::kLowestOpset + 1);
    flags += strformat(" --opset {}", onnx::kLowestOpset + (choose.one_in(3) ? 0 : step));
  }
  if (choose.one_in(24)) return flags + " --int8";
  return choose.one_in(4) ? flags + " --fp16" : flags;
}

std::string pass_flags(Chooser& choose) {
  if (choose.one_in(2)) return "";
  if (!choose.one_in(3)) return choose.one_in(2) ? " --optimize" : " --no-optimize";
  const std::vector<Pass> passes = builtin_passes();
  std::string flags;
  do {
    flags += " --passes " + choose.among(passes).name;
  } while (choose.one_in(2));
  return flags;
}

std::string shape_flag(const Port& input, Chooser& choose) {
  if (!input.value->type().dense()) return "";
  const auto spell = [&](std::int64_t size) { return size < 0 ? "n" : std::to_string(size); };
  return strformat(" --shape {}={}", input.name,
                   join(choose.changed_dims(input.value->dims()), ",", spell));
}

std::string surgery_flags(const Program& program, Chooser& choose) {
  const std::vector<Port> inputs = inputs_of(program);
  std::vector<std::string_view> names;
  walk(program, [&](const Operation& op) {
    for (const Value* result : op.results()) {
      names.push_back(result->name());
    }
  });
  if (inputs.empty() || names.empty()) return "";
  std::string flags;
  if (choose.one_in(12)) flags += shape_flag(choose.among(inputs), choose);
  if (choose.one_in(24)) flags += strformat(" --inputs {}", choose.among(names));
  if (choose.one_in(24)) flags += strformat(" --outputs {}", choose.among(names));
  if (choose.one_in(12)) flags += strformat(" --grad {}", choose.among(names));
  if (choose.one_in(48))
    flags += strformat(" --image {}:swap:scale=0.5", choose.among(inputs).name);
  if (choose.one_in(48)) {
    flags += strformat(" --rename {}={}", choose.among(inputs).name, choose.among(names));
  }
  return flags;
}

}  // namespace

std::string_view flags_line(std::string_view text) {
  return text.substr(0, text.starts_with('#') ? text.find('\n') + 1 : 0);
}

std::string random_flags_line(const Program& program, Chooser& choose) {
  std::string line = "#" + target_flags(choose);
  line += pass_flags(choose);
  line += surgery_flags(program, choose);
  if (choose.one_in(16)) line += " --program-only";
  return printable(line) + '\n';
}

SaveOptions parse_flags(std::string_view line) {
  std::istringstream words{std::string(line)};
  const auto next = [&] {
    std::string word;
    words >> word;
    return word;
  };
  SaveOptions options;
  for (std::string flag = next(); !flag.empty(); flag = next()) {
    if (flag == "--target") options.target = next();
    if (flag == "--opset") options.opset = cli::parse_opset(next());
    if (flag == "--fp16") options.fp16 = true;
    if (flag == "--int8") options.int8 = true;
    if (flag == "--narrow") options.narrow = true;
    if (flag == "--grad") options.surgery.grad.push_back(next());
    if (flag == "--image") options.surgery.images.push_back(Surgery::Image::parse(next()));
    if (flag == "--optimize" || flag == "--no-optimize") options.optimize = flag == "--optimize";
    if (flag == "--passes") options.passes.push_back(next());
    if (flag == "--program-only") options.program_only = true;
    if (flag == "--shape") options.surgery.shapes.push_back(cli::parse_shape(next()));
    if (flag == "--inputs") options.surgery.inputs.push_back(next());
    if (flag == "--outputs") options.surgery.outputs.push_back(next());
    if (flag == "--rename") options.surgery.renames.push_back(cli::parse_rename(next()));
  }
  return options;
}

}  // namespace pirkit::fuzz
