#pragma once

#include <map>

#include "pirkit/rewrite/op_view.h"
#include "targets/onnx/dialect.h"

namespace pirkit::onnx {

struct Request;

/// Builds nodes, which are ops of the `onnx` dialect, for one opset and one runtime.
///
/// Every node is checked against its record. Where the runtime lacks a dtype, the operands are
/// widened exactly (bool and narrow integers to wider ones, bfloat16 to float32) and the results
/// cast back. Otherwise the node is refused. A result has sizes only if the record has a shape
/// rule; `assume` can give it some.
class Graph {
 public:
  Graph(const Profile& profile, int opset, bool wants_int8)
      : profile_(profile), opset_(opset), wants_int8_(wants_int8) {}

  int opset() const { return opset_; }
  /// Whether quantised layers are to be fused into integer kernels.
  bool wants_int8() const { return wants_int8_; }
  const Profile& profile() const { return profile_; }
  const Quirks& quirks() const { return profile_.quirks; }
  /// Refuses if the opset is lower. For what a record cannot tell, such as an attribute's value.
  void require_opset(int lowest, std::string_view what);
  /// Whether something was refused that a higher opset has.
  bool wants_higher_opset() const { return wants_higher_opset_; }

  /// Nodes go where this builder inserts.
  void use(ExprBuilder& builder) { builder_ = &builder; }
  /// `g.node("Clip", {x, 0, 6})`, `g.node("Elu", {x}, {{"alpha", 0.5}})`. A DType attribute is
  /// written as ONNX's number for it.
  Expr node(std::string_view name, ListRef<Input> inputs, ListRef<Setting> attributes = {});
  /// A node with the first `count` of its results.
  Exprs node_with_results(std::size_t count, std::string_view name, ListRef<Input> inputs,
                          ListRef<Setting> attributes = {});
  /// A node whose axes are an attribute before opset `operand_since`, and an operand from then on.
  Expr node_with_axes(std::string_view name, Expr x, const Ints& axes, int operand_since,
                      std::vector<Setting> attributes = {});
  /// A Reshape for which a 0 is a size, as far as the opset allows.
  Expr reshape_exactly(Expr x, Expr sizes);
  /// Whether `node` would take these.
  bool takes(std::string_view name, ListRef<Input> inputs, ListRef<Setting> attributes = {});
  /// Null if the opset or the runtime lacks the op.
  const Form* form(Context& context, std::string_view name);

 private:
  Exprs build(const Request& request, const Form& form);
  Expr converted(const Input& input, DType dtype);
  [[noreturn]] void refuse_for_lack(const Request& request, const std::string& lack);

  const Profile& profile_;
  int opset_;
  bool wants_int8_;
  bool wants_higher_opset_ = false;
  ExprBuilder* builder_ = nullptr;
  std::map<std::string, std::optional<Form>, std::less<>> forms_;
};

/// Whether `x` is a tensor array, which ONNX calls a sequence.
inline bool is_sequence(Expr x) {
  return x.type().is<TensorArrayType>();
}

}  // namespace pirkit::onnx
