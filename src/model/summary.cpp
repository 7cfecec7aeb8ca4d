#include "pirkit/model/summary.h"

#include <algorithm>
#include <map>

#include "pirkit/ir/walk.h"
#include "pirkit/ops/interface.h"
#include "support/format.h"
#include "support/json_text.h"
#include "support/text.h"

namespace pirkit {
namespace {

struct ParameterTotals {
  std::size_t tensors = 0;
  std::uint64_t elements = 0;
  std::uint64_t bytes = 0;
};

ParameterTotals total_parameters(const Program& program) {
  ParameterTotals totals;
  for (const Port& parameter : parameters_of(program)) {
    ++totals.tensors;
    const TensorType* type = parameter.value->type().dense();
    if (!type) continue;
    const auto elements = static_cast<std::uint64_t>(element_count(type->dims).value_or(0));
    totals.elements += elements;
    totals.bytes += elements * size_of(type->dtype);
  }
  return totals;
}

using OpCounts = std::vector<std::pair<std::string_view, std::size_t>>;

/// The most frequent first.
OpCounts count_ops(const Program& program) {
  std::map<std::string_view, std::size_t> by_name;
  walk(program, [&](const Operation& op) { ++by_name[op.name()]; });
  OpCounts counts(by_name.begin(), by_name.end());
  std::ranges::stable_sort(counts, std::greater(), &OpCounts::value_type::second);
  return counts;
}

/// In quotes if it needs escapes, so that a line end in a name starts no line of the summary.
std::string shown(std::string_view name) {
  std::string quoted = quote(name);
  return quoted.size() == name.size() + 2 ? std::string(name) : quoted;
}

std::string port_lines(const std::vector<Port>& ports) {
  std::string text;
  for (const Port& port : ports) {
    text += strformat("  {}: {}\n", shown(port.name), to_string(port.value->type()));
  }
  return text;
}

std::string ports_json(const std::vector<Port>& ports) {
  std::vector<std::string> items;
  for (const Port& port : ports) {
    const Type type = port.value->type();
    const TensorType* dense = type.dense();
    const auto spell = [](std::int64_t dim) { return std::to_string(dim); };
    items.push_back(json_object({
        {"name", json_string(port.name)},
        {"type", json_string(to_string(type))},
        {"dtype", dense ? json_string(long_name(dense->dtype)) : "null"},
        {"shape", dense ? '[' + join(dense->dims, ", ", spell) + ']' : "null"},
    }));
  }
  return json_array(items);
}

/// The values that feed `nms`, under the names that `--outputs` takes.
std::vector<Port> ports_of(const NmsInputs& nms) {
  std::vector<Port> ports;
  for (Value* value : nms.values) {
    ports.push_back({std::string(value->name()), value, nms.op});
  }
  return ports;
}

std::string configuration_text(const Configuration& configuration) {
  constexpr std::size_t kLabelsShown = 10;
  if (configuration.files().empty()) return {};
  std::string text =
      strformat("configuration: {}\n",
                join(configuration.files(), ", ", std::mem_fn(&Configuration::File::name)));
  if (const std::string name = configuration.model_name(); !name.empty()) {
    text += strformat("  name: {}\n", shown(name));
  }
  const std::vector<Configuration::Step> steps = configuration.preprocessing();
  if (!steps.empty()) text += "  pre-processing:\n";
  for (const Configuration::Step& step : steps) {
    text += strformat("    {}{}{}\n", shown(step.name), step.arguments.empty() ? "" : " ",
                      step.arguments);
  }
  const std::vector<std::string> labels = configuration.labels();
  if (labels.empty()) return text;
  const std::span first(labels.data(), std::min(labels.size(), kLabelsShown));
  return text + strformat("  {}: {}{}\n", count_of(labels.size(), "label"),
                          join(first, ", ", quote), first.size() < labels.size() ? ", ..." : "");
}

}  // namespace

std::string summary_json(const Configuration& configuration) {
  if (configuration.files().empty()) return "null";
  std::vector<std::string> files;
  for (const Configuration::File& file : configuration.files()) {
    files.push_back(json_string(file.name));
  }
  std::vector<std::string> steps;
  for (const Configuration::Step& step : configuration.preprocessing()) {
    steps.push_back(
        json_object({{"name", json_string(step.name)}, {"arguments", step.arguments_json}}));
  }
  std::vector<std::string> labels = configuration.labels();
  std::ranges::transform(labels, labels.begin(), json_string);
  return json_object({
      {"files", json_array(files)},
      {"name", json_string(configuration.model_name())},
      {"channels", json_string(configuration.starts_from_bgr() ? "BGR" : "RGB")},
      {"preprocessing", json_array(steps)},
      {"labels", json_array(labels)},
  });
}

std::string summary_text(const Model& model) {
  const Program& program = model.program();
  const ParameterTotals parameters = total_parameters(program);
  std::string text = strformat("format: {}\n", format_name(model.origin().format));
  if (!model.origin().writer.empty()) text += strformat("writer: {}\n", model.origin().writer);
  text += configuration_text(model.origin().configuration);
  text += "inputs:\n" + port_lines(inputs_of(program));
  text += "outputs:\n" + port_lines(outputs_of(program));
  for (const NmsInputs& nms : nms_inputs(program)) {
    text += strformat("to cut before {}, use --outputs with:\n", nms.op->short_name());
    text += port_lines(ports_of(nms));
  }
  text += strformat("parameters: {}, {}, {:.1f} MB\n", count_of(parameters.tensors, "tensor"),
                    count_of(parameters.elements, "element"),
                    static_cast<double>(parameters.bytes) / 1e6);
  text += "ops:\n";
  for (const auto& [name, count] : count_ops(program)) {
    text += strformat("  {:>5}  {}\n", count, shown(name));
  }
  return text;
}

std::string summary_json(const Model& model) {
  const Program& program = model.program();
  const ParameterTotals parameters = total_parameters(program);
  std::vector<std::pair<std::string_view, std::string>> ops;
  for (const auto& [name, count] : count_ops(program)) {
    ops.emplace_back(name, std::to_string(count));
  }
  std::vector<std::string> suppressions;
  for (const NmsInputs& nms : nms_inputs(program)) {
    suppressions.push_back(
        json_object({{"op", json_string(nms.op->name())}, {"inputs", ports_json(ports_of(nms))}}));
  }
  return json_object({
      {"format", json_string(format_name(model.origin().format))},
      {"writer", json_string(model.origin().writer)},
      {"configuration", summary_json(model.origin().configuration)},
      {"inputs", ports_json(inputs_of(program))},
      {"outputs", ports_json(outputs_of(program))},
      {"nms", json_array(suppressions)},
      {"parameters", json_object({{"tensors", std::to_string(parameters.tensors)},
                                  {"elements", std::to_string(parameters.elements)},
                                  {"bytes", std::to_string(parameters.bytes)}})},
      {"ops", json_object(ops)},
  });
}

}  // namespace pirkit
