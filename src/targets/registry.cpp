#include <algorithm>
#include <array>
#include <deque>

#include "formats/safetensors/safetensors.h"
#include "pirkit/ops/interface.h"
#include "pirkit/text.h"
#include "support/format.h"
#include "support/text.h"
#include "targets/builtin.h"

namespace pirkit {
namespace {

struct RegisteredTargets {
  explicit RegisteredTargets(Context& /*context*/) {}
  std::deque<Target> targets;
};

Written write_text(Program& program, const SaveOptions& /*options*/, Destination& destination) {
  destination.show(program);
  destination.program().write(to_text(program));
  return {};
}

Written write_weights_alone(Program& program, const SaveOptions& /*options*/,
                            Destination& destination) {
  Weights weights;
  std::vector<std::string> missing;
  for (const Port& parameter : parameters_of(program)) {
    const auto found = program.weights().find(parameter.name);
    if (found == program.weights().end()) {
      missing.push_back(parameter.name);
    } else {
      weights.insert(*found);
    }
  }
  if (weights.empty() && !missing.empty()) fail_invalid("the model has no weights; give --weights");
  write_safetensors(weights, destination.program());
  if (missing.empty()) return {};
  return {.notes = {strformat("left out for want of a weight: {}, such as {}",
                              count_of(missing.size(), "parameter"), quote(missing.front()))}};
}

}  // namespace

std::span<const Target> builtin_targets() {
  static const std::array kTargets = {paddle3_target("paddle-3.3", 4),
                                      paddle3_target("paddle-3.2", 3),
                                      paddle3_target("paddle-3.1", 2),
                                      paddle3_target("paddle-3.0", 1),
                                      paddle2_target(),
                                      openvino_target(),
                                      lite_target(),
                                      onnxruntime_target(),
                                      onnx_openvino_target(),
                                      opencv_target(),
                                      opencv4_target(),
                                      mnn_target(),
                                      ncnn_target(),
                                      tract_target(),
                                      litert_target(),
                                      rknn_target(),
                                      torch_target()};
  return kTargets;
}

const Target& default_target(Format format) {
  // In the order of the enum.
  static const std::array kTargets = {paddle3_target("", std::nullopt),
                                      paddle2_target(),
                                      Target{"", Format::Text, write_text},
                                      onnxruntime_target(),
                                      Target{"", Format::Safetensors, write_weights_alone},
                                      torch_target()};
  return kTargets.at(static_cast<std::size_t>(format));
}

std::vector<const Target*> targets_of(Context& context) {
  std::vector<const Target*> all;
  for (const Target& target : builtin_targets()) {
    all.push_back(&target);
  }
  for (const Target& target : context.extension<RegisteredTargets>().targets) {
    all.push_back(&target);
  }
  return all;
}

const Target& find_target(Context& context, std::string_view name) {
  const std::vector<const Target*> all = targets_of(context);
  const auto found = std::ranges::find(all, name, &Target::name);
  if (found != all.end()) return **found;
  fail(ErrorKind::Usage, "there is no target {}; the targets are {}", quote(name),
       join(all, ", ", [](const Target* each) { return each->name; }));
}

const Target& find_target(Context& context, std::string_view name, Format format) {
  for (const Target* target : targets_of(context)) {
    if (!name.empty() && target->twin == name && target->format == format) return *target;
  }
  return find_target(context, name);
}

void register_target(Context& context, Target target) {
  if (std::ranges::count(targets_of(context), target.name, &Target::name) > 0 || !target.write) {
    fail(ErrorKind::Usage, "target {} needs a name of its own, and a function that writes it",
         quote(target.name));
  }
  context.extension<RegisteredTargets>().targets.push_back(std::move(target));
}

}  // namespace pirkit
