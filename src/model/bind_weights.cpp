#include "model/bind_weights.h"

#include <algorithm>
#include <ranges>

#include "formats/weights/weights.h"
#include "model/locate.h"
#include "model/sniff.h"
#include "pirkit/ir/walk.h"
#include "pirkit/ops/access.h"
#include "pirkit/ops/interface.h"
#include "support/format.h"
#include "support/paths.h"
#include "support/text.h"

namespace pirkit {
namespace {

namespace fs = std::filesystem;
using Role = StoredWeight::Role;

/// Releases before 2.5 had no rank 0, and later ones mix up [] and [1].
bool is_lone_element(const Ints& dims) {
  return dims.empty() || dims == Ints{1};
}

bool fits(const Tensor& tensor, const TensorType& declared) {
  const auto agree = [](std::int64_t size, std::int64_t wanted) {
    return wanted < 0 || size == wanted;
  };
  return tensor.dtype() == declared.dtype &&
         (std::ranges::equal(tensor.dims(), declared.dims, agree) ||
          (is_lone_element(tensor.dims()) && is_lone_element(declared.dims)));
}

void check_fit(const Tensor& tensor, Type declared) {
  if (declared.dense() && fits(tensor, *declared.dense())) return;
  fail_format("it is {}{}, but the program declares {}", short_name(tensor.dtype()),
              shape_to_string(tensor.dims()), to_string(declared));
}

Ints without_ones(Ints dims) {
  std::erase(dims, 1);
  return dims;
}

/// `tensor` as the program is to see it. Throws unless it is what `weight` declares.
Tensor fitted(Tensor tensor, const StoredWeight& weight) {
  const TensorType* declared = weight.type.dense();
  if (declared && weight.role == Role::Levels && fits(tensor, {DType::I8, declared->dims})) {
    return tensor;
  }
  if (declared && weight.role == Role::Scale && tensor.dtype() == declared->dtype &&
      without_ones(tensor.dims()) == without_ones(declared->dims)) {
    return tensor.reshaped(declared->dims);
  }
  check_fit(tensor, weight.type);
  return tensor;
}

/// NumPy has no bfloat16, so a checkpoint holds its bits as uint16.
Tensor as_declared(const Tensor& tensor, Type declared) {
  const TensorType* dense = declared ? declared.dense() : nullptr;
  if (!dense || dense->dtype != DType::BF16 || tensor.dtype() != DType::U16) return tensor;
  const Bytes bits = tensor.bytes();
  return Tensor::from_bytes(DType::BF16, tensor.dims(), {bits.begin(), bits.end()});
}

Role role_of(const Use& use) {
  const std::string_view op = functional_name(use.user());
  const bool dequantizes = op == "pd_op.dequantize_linear" || op == "pirkit.dequantize_linear";
  if (dequantizes && use.index() == 0) return Role::Levels;
  const bool is_scale = (dequantizes || op == "pd_op.quantize_linear") && use.index() == 1;
  return is_scale ? Role::Scale : Role::Plain;
}

/// The role that all uses agree on.
Role role_of(const Value& parameter) {
  if (!parameter.has_uses() || !parameter.type().is<TensorType>()) return Role::Plain;
  const Role first = role_of(*parameter.uses().begin());
  for (const Use& use : parameter.uses()) {
    if (role_of(use) != first) return Role::Plain;
  }
  return is_float(parameter.dtype()) ? first : Role::Plain;
}

Tensor read_weight(WeightsReader& reader, const StoredWeight& weight) {
  const std::size_t offset = reader.offset();
  try {
    if (!weight.type || weight.type.is<SelectedRowsType>()) {
      fail_format("it is no dense tensor, and pirkit reads no other weights");
    }
    return fitted(reader.next(), weight);
  } catch (Error& error) {
    error.add_place(strformat("tensor {} at byte {}", quote(weight.name), offset));
    throw;
  }
}

[[noreturn]] void fail_on_surplus(WeightsReader& reader, std::size_t declared) {
  const std::size_t end = reader.offset();
  std::size_t count = declared;
  try {
    for (; !reader.at_end(); ++count) {
      reader.next();
    }
  } catch (const Error&) {
    fail_format("the last tensor ends at byte {}, and other data follows", end);
  }
  fail_format("there are too many tensors: {}, and the program declares {}", count, declared);
}

Weights bind_file(const FileTree& tree, const fs::path& path,
                  std::span<const StoredWeight> stored) {
  try {
    return bind_combined(tree.open(path), stored);
  } catch (Error& error) {
    error.add_file(to_utf8(path));
    throw;
  }
}

}  // namespace

Weights bind_combined(std::shared_ptr<const InputBytes> input,
                      std::span<const StoredWeight> stored) {
  const bool opens_like_a_record = input->text().starts_with(std::string_view("\0\0\0\0", 4));
  if (!stored.empty() && !opens_like_a_record) reject_lookalikes(input->text());

  WeightsReader reader(std::move(input));
  Weights weights;
  for (const StoredWeight& weight : stored) {
    if (reader.at_end()) {
      fail_format(
          "there are too few tensors: {}, and the program declares {}; {} is the first to lack one",
          weights.size(), stored.size(), quote(weight.name));
    }
    weights.emplace_hint(weights.end(), weight.name, read_weight(reader, weight));
  }
  if (!reader.at_end()) fail_on_surplus(reader, stored.size());
  return weights;
}

Weights bind_weights(const FileTree& tree, const fs::path& path,
                     std::span<const StoredWeight> stored) {
  if (!tree.is_folder(path)) return bind_file(tree, path, stored);

  Weights weights;
  for (const StoredWeight& weight : stored) {
    const std::optional<fs::path> file = variable_path(path, weight.name);
    if (!file) fail_format("the name of variable {} leads out of its folder", quote(weight.name));
    if (!tree.is_file(*file)) {
      if (weight.is_optional) continue;
      throw Error(
          ErrorKind::Io,
          strformat("a folder of weights needs a file per variable, and this has none for {}",
                    quote(weight.name)),
          {}, to_utf8(path));
    }
    weights.merge(bind_file(tree, *file, {&weight, 1}));
  }
  return weights;
}

Weights bind_by_name(const Weights& named, std::span<const StoredWeight> stored) {
  Weights weights;
  for (const StoredWeight& weight : stored) {
    const auto found = named.find(weight.name);
    if (found == named.end() && weight.is_optional) continue;
    if (found == named.end()) {
      const auto keys = std::views::keys(named);
      fail_format("it has no tensor named {}{}", quote(weight.name),
                  suggest(weight.name, {keys.begin(), keys.end()}));
    }
    try {
      weights.emplace(weight.name, fitted(as_declared(found->second, weight.type), weight));
    } catch (Error& error) {
      error.add_place("tensor " + quote(weight.name));
      throw;
    }
  }
  return weights;
}

void assign_roles(const Program& program, std::span<StoredWeight> stored) {
  for (const Operation& op : program.body()) {
    const Role role = op.is("builtin.parameter") ? role_of(*op.result()) : Role::Plain;
    if (role == Role::Plain) continue;
    const std::string& name = op.attr("parameter_name").as_string();
    const auto found = std::ranges::lower_bound(stored, name, {}, &StoredWeight::name);
    if (found != stored.end() && found->name == name) found->role = role;
  }
}

void attach_weights(Program& program, const Weights& weights) {
  for (const Port& parameter : parameters_of(program)) {
    const auto found = weights.find(parameter.name);
    if (found == weights.end()) continue;
    const Tensor& tensor = found->second;
    const Ints& dims = parameter.value->dims();
    if (tensor.dtype() != parameter.value->dtype()) {
      parameter.value->set_type(program.context().tensor_type(tensor.dtype(), dims));
    }
    const bool changes_rank = is_lone_element(dims) && dims != tensor.dims();
    program.weights().emplace(parameter.name, changes_rank ? tensor.reshaped(dims) : tensor);
  }
}

void check_weights(const Program& program) {
  if (program.weights().empty()) return;
  const auto check = [&](const std::string& name, Type declared) {
    const auto found = program.weights().find(name);
    if (found == program.weights().end()) return;
    try {
      check_fit(found->second, declared);
    } catch (const Error& error) {
      throw Error(ErrorKind::Invalid, error.cause(), "weight " + quote(name));
    }
  };
  // Several ops may name one weight, so the type of each is checked.
  walk(program, [&](const Operation& op) {
    if (op.is("builtin.parameter")) {
      check(op.attr("parameter_name").as_string(), op.result()->type());
    } else if (op.is("pd_op.data") && is_persistable(*op.result())) {
      check(op.attr("name").as_string(), op.result()->type());
    }
  });
}

}  // namespace pirkit
