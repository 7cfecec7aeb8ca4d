// Ops that make tensors, or rearrange them.

#include "import/legacy/raise/hooks.h"
#include "import/legacy/raise/pieces.h"
#include "support/format.h"
#include "support/numbers.h"
#include "support/text.h"

namespace pirkit::legacy {
namespace {

/// `value` is an f32, so a wider number is also given as text.
Attribute fill_value(LegacyOp& op) {
  const Attribute rounded = op.attr("value");
  const std::string& text = op.attr("str_value").as_string();
  if (text.empty()) return rounded;
  const std::optional<std::int64_t> whole = parse_number<std::int64_t>(text);
  if (is_integer(op.dtype_attr("dtype")) && whole) return op.context().attribute(*whole);
  if (const auto real = parse_number<double>(text)) return op.context().attribute(*real);
  if (text == "True" || text == "False") return op.context().attribute(text == "True");
  fail_format(R"(attribute "str_value" is {}, which is no number)", quote(text));
}

void fill_constant(LegacyOp& op) {
  OpBuilder& b = op.builder();
  const Attribute value = fill_value(op);
  if (op.meets_conditions()) {
    op.give_attr("value", value);
    if (op.attr("force_cpu").as_bool()) op.give_attr("place", Place{Place::Kind::Cpu});
    return void(op.apply());
  }
  const DType dtype = op.dtype_attr("dtype");
  Value* fill = op.has_input("ValueTensor") ? op.input("ValueTensor") : b.full(dtype, {1}, value);
  const Ints constant_shape = op.attr("shape").as_ints();
  const std::vector<Value*> sizes = op.inputs("ShapeTensorList");
  Value* shape = nullptr;
  if (op.has_input("ShapeTensor")) {
    shape = op.input("ShapeTensor");
  } else {
    shape = sizes.empty() ? b.int_array(constant_shape) : b.combine(sizes);
  }
  op.set_output("Out", b.value("full_with_tensor", {fill, shape}, {{"dtype", dtype}}));
}

/// The batch size of a tensor with a LoD is its number of sequences, which no PIR type tells.
void fill_batch_size_like(LegacyOp& op) {
  if (!op.has_input("Input")) fail_format(R"(input "Input" is missing)");
  const Variable* variable = op.input_variables("Input").front();
  if (variable && variable->desc->lod_level > 0 && op.attr("input_dim_idx").as_int() == 0) {
    op.set_input("Input", lengths_of(op["Input"]).value());
  }
  op.give_attr("value", fill_value(op));
  op.apply();
}

void gaussian_batch_size_like(LegacyOp& op) {
  const Ints shape = op.attr("shape").as_ints();
  if (shape.empty()) refuse("its shape is empty");
  std::vector<Input> sizes(shape.begin(), shape.end());
  sizes[normalize_axis(op.attr("output_dim_idx").as_int(), std::ssize(sizes))] =
      sizes_along(op["Input"], {op["Input"].axis(op.attr("input_dim_idx").as_int())});
  op.give_operand("shape", op.translator().formulas().int_array(sizes).value());
  op.apply();
}

/// Paddle reads the elements by the op's dtype, whatever kind the file gives them.
void assign_elements(LegacyOp& op, Attribute elements) {
  const DType dtype = op.dtype_attr("dtype");
  const std::optional<std::int64_t> count = element_count(op.attr("shape").as_ints());
  if (count != std::ssize(elements.as_array())) {
    refuse("it has {} for shape {}", count_of(elements.as_array().size(), "value"),
           to_string(op.attr("shape")));
  }
  if (count == 0) {
    return op.set_output("Out", op.builder().full(dtype, op.attr("shape").as_ints(), 0));
  }
  if (dtype == DType::Bool) elements = op.context().array_attribute<bool>(elements.as_doubles());
  if (is_float(dtype)) elements = op.context().array_attribute<double>(elements.as_doubles());
  op.give_attr("values", elements);
  op.apply();
}

void assign_value(LegacyOp& op) {
  assign_elements(op, op.attr("values"));
}

void fill(LegacyOp& op) {
  assign_elements(op, op.attr("value"));
}

void zeros_like(LegacyOp& op) {
  Value* x = op.input("X");
  op.set_output("Out", op.builder().value("full_like", {x}, {{"value", 0}, {"dtype", x->dtype()}}));
}

void range(LegacyOp& op) {
  op.give_attr("dtype", op.input("Start")->dtype());
  op.apply();
}

/// The first version replaces a last dimension of 1, where the second adds one.
void one_hot(LegacyOp& op) {
  const Expr x = op.desc().type == "one_hot" ? squeeze(op["X"], {-1}) : op["X"];
  const Expr depth = op.wrap(op.operand("num_classes"));
  const Expr hot = op.attr("allow_out_of_range").as_bool()
                       ? unsqueeze(x, {-1}) == x.builder().range(0, cast(depth, x.dtype()))
                       : apply("one_hot", {x, depth});
  op.set_output("Out", cast(hot, op.dtype_attr("dtype")));
}

/// The dimensions before `axis` become one, and so do the rest.
void flatten_to_matrix(LegacyOp& op) {
  const Expr x = op["X"];
  const std::int64_t axis = op.attr("axis").as_int();
  if (axis < 0 || axis > x.rank()) refuse("axis {} is outside rank {}", axis, x.rank());
  const Expr rows = axis == x.rank()
                        ? unsqueeze(x, {-1})
                        : apply("flatten", x, {{"start_axis", axis}, {"stop_axis", -1}});
  op.set_output("Out", merge_axes(rows, 0, axis));
}

/// The first `expand_as` repeats its input, and does not only broadcast it.
void tile_as(LegacyOp& op) {
  const Expr times = floor_div(apply("shape64", op["target_tensor"]), apply("shape64", op["X"]));
  op.give_operand("repeat_times", times.value());
  op.apply();
}

/// `pad2d` lists top, bottom, left and right; `pad3d` starts with the width.
void pad2d(LegacyOp& op) {
  ExprBuilder& b = op.translator().formulas();
  const Ints amounts = op.attr("paddings").as_ints();
  if (!op.has_input("Paddings") && amounts.size() != 4)
    refuse("it has {}", count_of(amounts.size(), "padding"));
  const Expr paddings =
      op.has_input("Paddings")
          ? b.ints({gather(as_int_vector(op["Paddings"]), Ints{2, 3, 0, 1}), 0, 0})
          : b.int_array({amounts[2], amounts[3], amounts[0], amounts[1], 0, 0});
  const bool channels_last = op.attr("data_format").as_string() == "NHWC";
  const Ints depth = {channels_last ? 1 : 2};
  const std::string& mode = op.attr("mode").as_string();
  const Expr padded = apply("pad3d", {unsqueeze(op["X"], depth), paddings},
                            {{"mode", mode == "edge" ? "replicate" : mode},
                             {"pad_value", op.attr("pad_value")},
                             {"data_format", channels_last ? "NDHWC" : "NCDHW"}});
  op.set_output("Out", squeeze(padded, depth));
}

/// `Y` in the corner of a tensor that has the shape of `X`.
void pad_like(LegacyOp& op) {
  OpBuilder& b = op.builder();
  Value* y = op.input("Y");
  Value* canvas = b.value("full_like", {op.input("X")},
                          {{"value", op.attr("pad_value")}, {"dtype", y->dtype()}});
  const std::size_t rank = y->dims().size();
  op.set_output("Out",
                b.value("set_value_with_tensor", {canvas, y, nullptr, b.value("shape64", {y})},
                        {{"starts", Ints(rank, 0)},
                         {"steps", Ints(rank, 1)},
                         {"axes", axes_between(0, y->rank())},
                         {"decrease_axes", Ints{}},
                         {"none_axes", Ints{}}}));
}

/// The first `crop` may take its shape from a second tensor.
void crop(LegacyOp& op) {
  op.attr("shape");
  if (op.has_input("Y")) op.give_operand("shape", apply("shape64", op["Y"]).value());
  op.apply();
}

/// A positive `num` overrules the sections.
void split(LegacyOp& op) {
  if (op.meets_conditions()) return void(op.apply());
  OpBuilder& b = op.builder();
  op.attr("sections");
  op.input_variables("SectionsTensorList");
  Value* parts =
      b.value("split_with_num", {op.input("X"), op.operand("axis")}, {{"num", op.attr("num")}});
  op.set_outputs("Out", b.split(parts));
}

/// Unless `is_sorted`, the values come in the order in which they first appear. Paddle 3 always
/// sorts them.
void unique(LegacyOp& op) {
  if (op.attr("is_sorted").as_bool()) return void(op.apply());
  OpBuilder& b = op.builder();
  const Operation& sorted =
      b.op("unique", {op.input("X")},
           {{"return_index", true}, {"return_inverse", true}, {"is_sorted", true}});
  const auto order_of = [&](Value* keys) { return b.op("argsort", {keys}).result(1); };
  Value* order = order_of(sorted.result(1));
  Value* inverse = b.value("gather", {order_of(order), sorted.result(2)});
  op.set_output("Out", b.value("gather", {sorted.result(0), order}));
  op.set_output("Index", cast(op.wrap(inverse), op.dtype_attr("dtype")));
}

/// Paddle 3 runs this op only if it has both a `Y` and offsets. `Y` is what counts.
void lod_reset(LegacyOp& op) {
  const Ints offsets = op.attr("target_lod").as_ints();
  if (offsets.empty()) op.set_attr("target_lod", Ints{0});
  if (!op.has_input("Y")) {
    const Tensor tensor = Tensor::from_ints(DType::I32, {std::ssize(offsets)}, offsets);
    op.set_input("Y", op.builder().constant(tensor));
  }
  op.apply();
}

}  // namespace

HookTable<Raiser> tensor_hooks() {
  return {
      {"assign_value", assign_value},
      {"crop", crop},
      {"fill", fill},
      {"fill_batch_size_like", fill_batch_size_like},
      {"fill_constant", fill_constant},
      {"flatten_to_matrix", flatten_to_matrix},
      {"gaussian_batch_size_like", gaussian_batch_size_like},
      {"lod_reset", lod_reset},
      {"one_hot", one_hot},
      {"pad2d", pad2d},
      {"pad_like", pad_like},
      {"range", range},
      {"split", split},
      {"tile_as", tile_as},
      {"unique", unique},
      {"zeros_like", zeros_like},
  };
}

}  // namespace pirkit::legacy
