// Normalisations, activations, embeddings, dropout and recurrent layers. Each is one of PyTorch's
// layers where its weights are parameters of its own, and otherwise a function.

#include <cmath>

#include "decompose/forms.h"
#include "decompose/layers/recurrent.h"
#include "ops/effects.h"
#include "support/format.h"
#include "targets/torch/forms.h"

namespace pirkit::torch {
namespace {

/// Whether the layer could be made. `operands` pairs its attributes with the op's operands.
bool give_layer(Translator& t, const OpView& op, Member layer, const Ints& dims,
                ListRef<std::pair<std::string_view, std::string_view>> operands) {
  std::vector<Slot> slots;
  for (const auto& [attribute, operand] : operands) {
    slots.push_back({std::string(attribute), t.parameter(op[operand]), dims});
  }
  const std::optional<Code> made = t.members().layer(std::move(layer), slots);
  if (made) t.give_call(*op.operation().result(), *made, {t.tensor(op["x"])});
  return made.has_value();
}

Argument epsilon_of(const OpView& op) {
  return {"eps", attribute_literal(op.attr("epsilon")), "1e-05"};
}

/// `F.function(x, leading..., weight, bias, eps)`, with a weight and a bias of these sizes.
void give_norm_function(Translator& t, const OpView& op, std::string_view function,
                        std::vector<Code> leading, const IntList& sizes) {
  leading.insert(leading.begin(), t.tensor(op["x"]));
  for (const auto& [name, operand] : {std::pair{"weight", "scale"}, {"bias", "bias"}}) {
    if (!op.has(operand)) continue;
    const Expr given = op.is("batch_norm") ? op[operand] : cast(op[operand], op["x"].dtype());
    leading.push_back(keyword(name, t.tensor(reshape(given, sizes))));
  }
  const Argument epsilon = epsilon_of(op);
  leading.push_back(keyword(epsilon.name, epsilon.value, epsilon.default_value.value()));
  t.give(op, call(function, leading));
}

bool has_weights_like_x(const OpView& op) {
  return op.has("scale") && op["scale"].dtype() == op["x"].dtype();
}

void write_batch_norm(Translator& t, const OpView& op) {
  const Expr x = op["x"];
  if (is_in_training_mode(op.operation()) || x.rank() < 2 || x.rank() > 5)
    refuse("PyTorch normalises otherwise");
  if (x.dtype() == DType::F64 && op["mean"].dtype() != DType::F64) refuse("its dtypes differ");
  const std::int64_t channels = op["mean"].size(0);
  // Paddle's momentum is the share of the old statistics, and PyTorch's that of the new.
  const double momentum = std::round((1 - op.real("momentum")) * 1e6) / 1e6;
  const Member layer = {Member::Kind::Layer,
                        "bn",
                        strformat("nn.BatchNorm{}d", std::max<std::int64_t>(x.rank() - 2, 1)),
                        {{"num_features", std::to_string(channels)},
                         epsilon_of(op),
                         {"momentum", real_literal(momentum), "0.1"}}};
  if (!give_layer(t, op, layer, {channels},
                  {{"weight", "scale"},
                   {"bias", "bias"},
                   {"running_mean", "mean"},
                   {"running_var", "variance"}})) {
    for (const Expr statistic : {op["mean"], op["variance"]}) {
      if (t.parameter(statistic)) t.members().make_buffer(*t.parameter(statistic));
    }
    give_norm_function(t, op, "F.batch_norm", t.tensors({op["mean"], op["variance"]}), {channels});
  }
  t.bind(*op.operation().result(1), t.binding(op["mean"]));
  t.bind(*op.operation().result(2), t.binding(op["variance"]));
}

void write_layer_norm(Translator& t, const OpView& op) {
  const Expr x = op["x"];
  const std::int64_t axis = x.axis(op.integer("begin_norm_axis"));
  Ints dims(x.dims().begin() + axis, x.dims().end());
  if (dims.size() == 1 && op.has("scale") && op["scale"].rank() == 1) dims = op["scale"].dims();
  if (is_static(dims) && has_weights_like_x(op)) {
    const Member layer = {Member::Kind::Layer,
                          "norm",
                          "nn.LayerNorm",
                          {{"normalized_shape", one_or_tuple(dims)}, epsilon_of(op)}};
    if (give_layer(t, op, layer, dims, {{"weight", "scale"}, {"bias", "bias"}})) return;
  }
  give_norm_function(t, op, "F.layer_norm", {tuple_of(t.numbers(shape_of(x, axis)).value())},
                     sizes_of(x, axis));
}

/// PyTorch raises an error if it has to take the mean and the variance of a single element.
void check_has_spread(Expr x) {
  if (x.rank() < 3 || x.rank() > 5 || size_of_axes(x, axes_between(2, x.rank())).integer() == 1)
    refuse("it has no spatial axis");
}

void write_group_norm(Translator& t, const OpView& op) {
  const Expr x = op["x"];
  check_has_spread(x);
  const Code groups = std::to_string(op.integer("groups"));
  if (has_weights_like_x(op)) {
    const std::int64_t channels = op["scale"].size(0);
    const Member layer = {
        Member::Kind::Layer,
        "norm",
        "nn.GroupNorm",
        {{"num_groups", groups}, {"num_channels", std::to_string(channels)}, epsilon_of(op)}};
    if (give_layer(t, op, layer, {channels}, {{"weight", "scale"}, {"bias", "bias"}})) return;
  }
  give_norm_function(t, op, "F.group_norm", {groups}, {-1});
}

void write_instance_norm(Translator& t, const OpView& op) {
  const Expr x = op["x"];
  check_has_spread(x);
  if (has_weights_like_x(op)) {
    const std::int64_t channels = op["scale"].size(0);
    const Member layer = {
        Member::Kind::Layer,
        "norm",
        strformat("nn.InstanceNorm{}d", x.rank() - 2),
        {{"num_features", std::to_string(channels)}, epsilon_of(op), {"affine", "True", ""}}};
    if (give_layer(t, op, layer, {channels}, {{"weight", "scale"}, {"bias", "bias"}})) return;
  }
  give_norm_function(t, op, "F.instance_norm", {}, {-1});
}

/// It saves a tensor by overwriting one that nothing else reads. That has to be a new tensor, and
/// one that its op does not need for its gradient.
void write_relu(Translator& t, const OpView& op) {
  const Value& x = *op["x"].value();
  const bool is_spare = x.sole_user() && x.block() == op.operation().block() && x.index() == 0 &&
                        producer(op["x"], {"add", "batch_norm", "conv2d"});
  t.give(op, call("F.relu", {t.tensor(op["x"]), keyword("inplace", is_spare)}));
}

void write_prelu(Translator& t, const OpView& op) {
  const bool is_by_channel = op.text("mode") == "channel";
  if (op.text("mode") == "element" || (is_by_channel && has_channels_last(op)))
    refuse("PyTorch has slopes only for the channels");
  const std::int64_t count = element_count(op["alpha"].dims()).value_or(kDynamic);
  const Member layer = {
      Member::Kind::Layer, "prelu", "nn.PReLU", {{"num_parameters", std::to_string(count), "1"}}};
  if (!give_layer(t, op, layer, {count}, {{"weight", "alpha"}}))
    t.give(op, call("F.prelu", t.tensors({op["x"], flatten(op["alpha"])})));
}

void write_embedding(Translator& t, const OpView& op) {
  const Expr table = op["weight"];
  const Expr ids = size_of(op["x"].dtype()) < 4 ? to_index(op["x"]) : op["x"];
  const Member layer = {Member::Kind::Layer,
                        "embedding",
                        "nn.Embedding",
                        {{"num_embeddings", std::to_string(table.size(0))},
                         {"embedding_dim", std::to_string(table.size(1))}}};
  const std::optional<Code> made =
      t.members().layer(layer, {{"weight", t.parameter(table), table.dims()}});
  const std::int64_t padding = op.integer("padding_idx");
  if (made && padding == -1) return t.give_call(*op.operation().result(), *made, {t.tensor(ids)});
  const Code rows =
      made ? call(*made, {t.tensor(ids)}) : call("F.embedding", t.tensors({ids, table}));
  // Paddle gives zeros for the padding, whatever its row holds.
  t.give(op, padding == -1
                 ? rows
                 : call(rows + ".masked_fill", {t.tensor(unsqueeze(ids == padding, {-1})), "0"}));
}

void write_dropout(Translator& t, const OpView& op) {
  const double rate = op.real("p");
  if (rate == 0) return t.give_same(op, op["x"]);
  if (!op.flag("is_test") || op.text("mode") != "upscale_in_train")
    refuse("PyTorch drops otherwise");
  t.give(op, call("F.dropout", {t.tensor(op["x"]), real_literal(rate), "self.training"}));
}

/// The weights of an `rnn`, by PyTorch's names and in its order.
std::vector<std::pair<std::string, Expr>> recurrent_weights(const OpView& op) {
  const std::size_t directions = op.flag("is_bidirec") ? 2 : 1;
  std::vector<std::pair<std::string, Expr>> weights;
  const std::vector<RecurrentNetwork::Cell> cells = RecurrentNetwork(op).cells();
  for (std::size_t i = 0; i < cells.size(); ++i) {
    const std::string place =
        strformat("l{}{}", i / directions, i % directions == 1 ? "_reverse" : "");
    weights.emplace_back("weight_ih_" + place, cells[i].input_weight);
    weights.emplace_back("weight_hh_" + place, cells[i].hidden_weight);
    weights.emplace_back("bias_ih_" + place, cells[i].input_bias);
    weights.emplace_back("bias_hh_" + place, cells[i].hidden_bias);
  }
  return weights;
}

void write_rnn(Translator& t, const OpView& op) {
  if (op.has("sequence_length")) refuse("its sequences differ in length");
  std::vector<Slot> slots;
  std::vector<Code> weights;
  for (const auto& [name, weight] : recurrent_weights(op)) {
    slots.push_back({name, t.parameter(weight), weight.dims()});
    weights.push_back(t.tensor(weight));
  }
  const std::string& mode = op.text("mode");
  const Code layers = std::to_string(op.integer("num_layers"));
  const Code dropout = real_literal(layers == "1" ? 0 : op.real("dropout_prob"));
  const Code is_bidirectional = attribute_literal(op.attr("is_bidirec"));
  const std::string kind = mode.substr(0, mode.find('_'));
  Member layer = {Member::Kind::Layer,
                  python::snake_case(kind, ""),
                  "nn." + kind,
                  {{"input_size", std::to_string(slots.front().dims.at(1))},
                   {"hidden_size", std::to_string(op.integer("hidden_size"))},
                   {"num_layers", layers, "1"},
                   {"dropout", dropout, "0.0"},
                   {"bidirectional", is_bidirectional, "False"}}};
  if (kind == "RNN")
    layer.arguments.push_back(
        {"nonlinearity", mode == "RNN_RELU" ? "\"relu\"" : "\"tanh\"", "\"tanh\""});

  const std::vector<Code> first = t.tensors(op.list("pre_state"));
  const Code states = first.size() == 1 ? first.front() : tuple_of(first);
  std::vector<Code> results;
  if (const std::optional<Code> made = t.members().layer(layer, slots)) {
    results = t.unpack(Variable::Kind::Tensor, 2, call(*made, {t.tensor(op["x"]), states}));
    if (first.size() == 2) {
      const std::vector<Code> last = t.unpack(Variable::Kind::Tensor, 2, results.back());
      results = {results.front(), last[0], last[1]};
    }
  } else {
    results = t.unpack(Variable::Kind::Tensor, 1 + first.size(),
                       call("torch." + python::snake_case(mode, ""),
                            {t.tensor(op["x"]), states, list_of(weights), "True", layers, dropout,
                             "self.training", is_bidirectional, "False"}));
  }
  t.bind(*op.operation().result(), Binding::object(results.front()));
  Binding last = {Binding::Kind::Parts};
  for (const Code& state : std::span(results).subspan(1)) {
    last.parts.push_back(Binding::object(state));
  }
  t.bind(*op.operation().result(2), last);
}

}  // namespace

HookTable<Form> layer_forms() {
  return {
      {"batch_norm", write_batch_norm},
      {"layer_norm", write_layer_norm},
      {"group_norm", write_group_norm},
      {"instance_norm", write_instance_norm},
      {"relu", write_relu},
      {"prelu", write_prelu},
      {"embedding", write_embedding},
      {"dropout", write_dropout},
      {"rnn", write_rnn},
  };
}

}  // namespace pirkit::torch
