#include "pirkit/passes/surgery.h"

#include <algorithm>
#include <cctype>
#include <map>
#include <set>

#include "passes/surgery/cut.h"
#include "passes/surgery/grad.h"
#include "passes/surgery/image.h"
#include "passes/surgery/regrouping.h"
#include "pirkit/ir/walk.h"
#include "pirkit/ops/interface.h"
#include "pirkit/ops/shape_analysis.h"
#include "pirkit/ops/verify.h"
#include "support/format.h"
#include "support/numbers.h"
#include "support/text.h"

namespace pirkit {
namespace {

const Port& find_port(const std::vector<Port>& ports, std::string_view name,
                      std::string_view kind) {
  const auto found = std::ranges::find(ports, name, &Port::name);
  if (found != ports.end()) return *found;
  std::vector<std::string_view> names(ports.size());
  std::ranges::transform(ports, names.begin(), &Port::name);
  fail_invalid("no {} is named {}{}", kind, quote(name), suggest(name, names));
}

std::set<std::string> input_names(const Program& program) {
  std::set<std::string> names;
  for (const Port& input : inputs_of(program)) {
    names.emplace(input.name);
  }
  return names;
}

// Shapes.

/// Python's `None` means an unnamed dynamic size. Read as a name, it would make all such sizes
/// equal.
bool is_free_size(std::string_view text) {
  return text == "?" || text == "None";
}

bool is_dim_name(std::string_view text) {
  if (is_free_size(text)) return false;
  const auto is_word = [](unsigned char letter) { return std::isalnum(letter) || letter == '_'; };
  return !text.empty() && !std::isdigit(static_cast<unsigned char>(text[0])) &&
         std::ranges::all_of(text, is_word);
}

std::int64_t parse_size(std::string_view text, std::string_view input) {
  if (is_dim_name(text) || is_free_size(text)) return kDynamic;
  const std::optional<std::int64_t> size = parse_number<std::int64_t>(text);
  if (!size || *size < kDynamic) {
    fail(ErrorKind::Usage, "the shape of {} has {} where a size, -1 or a name belongs",
         quote(input), quote(text));
  }
  return *size;
}

void set_shape(const Port& input, const std::vector<std::string>& dims) {
  const auto* declared = input.value->type().get_if<TensorType>();
  if (!declared) fail_invalid("input {} is not a dense tensor", quote(input.name));
  Context& context = input.op->context();
  TensorType type = *declared;
  type.dims.clear();
  ArrayAttr names;
  for (const std::string& dim : dims) {
    type.dims.push_back(parse_size(dim, input.name));
    names.push_back(context.string_attribute(is_dim_name(dim) ? dim : ""));
  }
  element_count(type.dims);  // Throws if it is past the limit.
  input.value->set_type(context.type(type));
  if (input.op->is("pd_op.data"))
    input.op->set_attr("shape", context.attribute(IntArray{type.dims}));
  input.op->remove_attr(kDimNamesAttr);
  if (std::ranges::any_of(dims, is_dim_name)) {
    input.op->set_attr(kDimNamesAttr, context.attribute(std::move(names)));
  }
}

bool admits(const Ints& declared, const Ints& dims) {
  return std::ranges::equal(declared, dims, [](std::int64_t wanted, std::int64_t size) {
    return wanted < 0 || wanted == size;
  });
}

/// An `expand_as` repeats the shape of `y` in an attribute, which older releases prefer.
void update_target_shapes(Program& program) {
  walk(program, [&](Operation& op) {
    const Value* y = op.is("pd_op.expand_as") ? op.operand(1) : nullptr;
    if (y && y->type().is<TensorType>())
      op.set_attr("target_shape", program.context().array_attribute<std::int64_t>(y->dims()));
  });
}

void set_shapes(Program& program, const std::vector<Surgery::InputShape>& shapes) {
  const std::vector<Port> inputs = inputs_of(program);
  const ShapeAnalysis before(program);
  bool departs_from_declared = false;
  std::vector<std::string> changes;
  for (const Surgery::InputShape& shape : shapes) {
    if (std::ranges::count(shapes, shape.input, &Surgery::InputShape::input) > 1) {
      fail(ErrorKind::Usage, "{} is given two shapes", quote(shape.input));
    }
    const Port& input = find_port(inputs, shape.input, "input");
    const Type declared = input.value->type();
    set_shape(input, shape.dims);
    departs_from_declared |= !admits(declared.dims(), input.value->dims());
    changes.push_back(strformat("[{}] for {}, which was {}", join(shape.dims, ","),
                                quote(shape.input), shape_to_string(declared.dims())));
  }
  try {
    recompute_types(program);
    if (departs_from_declared) update_target_shapes(program);
    verify(program);  // A condition may no longer be one bool.
    if (departs_from_declared)
      check_reshapes_keep_their_axes(program, before, ShapeAnalysis(program));
  } catch (const Error& error) {
    rethrow_if_internal(error);
    fail(error.kind(), "the model cannot take {}: {}", join(changes, "; and "), error.what());
  }
}

// Names.

void check_names_are_free(const Program& program, const std::map<std::string, std::string>& renames,
                          const std::vector<Port>& ports) {
  const std::vector<Port> parameters = parameters_of(program);
  std::set<std::string_view> taken;
  for (const Port& parameter : parameters) {
    taken.insert(parameter.name);
  }
  for (const Port& port : ports) {
    if (!renames.contains(port.name)) taken.insert(port.name);
  }
  for (const auto& [old_name, new_name] : renames) {
    if (taken.insert(new_name).second) continue;
    fail_invalid("cannot rename {} to {}: an input, an output or a weight has that name",
                 quote(old_name), quote(new_name));
  }
}

/// All at once, so that two names can be swapped.
void rename(Program& program, const std::vector<std::pair<std::string, std::string>>& pairs) {
  std::vector<Port> ports = inputs_of(program);
  std::ranges::move(outputs_of(program), std::back_inserter(ports));
  std::map<std::string, std::string> renames;
  for (const auto& [old_name, new_name] : pairs) {
    find_port(ports, old_name, "input or output");
    if (new_name.empty()) fail(ErrorKind::Usage, "the new name of {} is empty", quote(old_name));
    if (!renames.emplace(old_name, new_name).second) {
      fail(ErrorKind::Usage, "{} is renamed twice", quote(old_name));
    }
  }
  check_names_are_free(program, renames, ports);
  for (const Port& port : ports) {
    const auto found = renames.find(port.name);
    if (found == renames.end()) continue;
    port.op->set_attr("name", program.context().string_attribute(found->second));
  }
}

}  // namespace

void apply_surgery(Program& program, const Surgery& surgery) {
  if (surgery.empty()) return;
  std::vector<Surgery::InputShape> shapes = surgery.shapes;
  if (!surgery.inputs.empty() || !surgery.outputs.empty()) {
    const std::set<std::string> before = input_names(program);
    cut(program, surgery.inputs, surgery.outputs);
    const std::set<std::string> after = input_names(program);
    // So that a command still works once the `--outputs` that a refusal advises is added to it.
    std::erase_if(shapes, [&](const Surgery::InputShape& shape) {
      return surgery.inputs.empty() && before.contains(shape.input) && !after.contains(shape.input);
    });
  }
  for (const Surgery::Image& image : surgery.images) {
    if (std::ranges::count(surgery.images, image.input, &Surgery::Image::input) > 1) {
      fail(ErrorKind::Usage, "--image names {} twice", quote(image.input));
    }
    const auto shape = std::ranges::find(shapes, image.input, &Surgery::InputShape::input);
    if (shape == shapes.end()) continue;
    shape->dims =
        in_layout_of(find_port(inputs_of(program), image.input, "input"), image, shape->dims);
  }
  if (!shapes.empty()) set_shapes(program, shapes);
  for (const Surgery::Image& image : surgery.images) {
    take_image(find_port(inputs_of(program), image.input, "input"), image);
  }
  if (!surgery.grad.empty() || !surgery.with_respect_to.empty() || surgery.takes_grad_weights) {
    add_gradient_outputs(program, surgery);
  }
  if (!surgery.renames.empty()) rename(program, surgery.renames);
  name_values(program);
}

}  // namespace pirkit
