// Turns ops into statements. table.ops says which form each op has.
#pragma once

#include <unordered_map>

#include "pirkit/rewrite/legalize.h"
#include "targets/torch/literals.h"
#include "targets/torch/members.h"

namespace pirkit::torch {

inline constexpr Capabilities kCapabilities = {.index_dtype = DType::I64,
                                               .has_complex = false,
                                               .compares_floats_exactly = true,
                                               .sorts_stably = true,
                                               .takes_one_sequence = true};

/// How the code holds a value of the program. Each of `codes` can be an operand as it is, since it
/// has no operator outside brackets.
struct Binding {
  enum class Kind : std::uint8_t {
    Object,   ///< A tensor, or a list for a tensor array.
    Numbers,  ///< Python numbers, for a short vector or a single element.
    Parts,    ///< Of a vector of tensors.
  };

  static Binding object(Code code) { return {.kind = Kind::Object, .codes = {std::move(code)}}; }
  static Binding numbers(std::vector<Code> codes) { return {Kind::Numbers, std::move(codes)}; }

  Kind kind;
  std::vector<Code> codes = {};
  std::vector<Binding> parts = {};
  const Value* parameter = nullptr;  ///< Set if the value is a parameter.
};

/// A form may build ops with `Expr` and then ask for their code. Those must have forms themselves.
class Translator {
 public:
  /// `legalizer` has made `program` legal, and knows the layers that its ops came from.
  static Script translate(Program& program, const Legalizer& legalizer);
  /// A trial: translates one op with placeholders as operands, and refuses if it has no form.
  static void try_out(const OpView& op);

  bool is_trial() const { return !legalizer_; }

  // Reading values.
  const Binding& binding(Expr x);
  /// `None` if `x` is omitted.
  Code tensor(Expr x);
  std::vector<Code> tensors(const Exprs& list);
  /// Null unless the code holds `x` as numbers.
  const std::vector<Code>* held_numbers(Expr x);
  /// Whether the code holds `x` as Python ints or bools, on which Python computes as Paddle does.
  bool is_held_as_sizes(Expr x);
  /// The elements of a tensor, or of a vector of them. Nothing if their count is not known.
  std::optional<std::vector<Code>> numbers(Expr x);
  Code number(Expr x);
  /// The parameter that `x` is, if any.
  const Value* parameter(Expr x) { return x.exists() ? binding(x).parameter : nullptr; }

  // Making tensors where the model is.
  Code dtype(DType dtype) const;
  /// `self.like.method(arguments)`, for this dtype.
  Code new_tensor(std::string_view method, std::vector<Code> arguments, DType dtype) const;
  /// The same for one of PyTorch's functions.
  Code create(std::string_view function, std::vector<Code> arguments, DType dtype) const;

  // Writing statements.
  Id new_variable(Variable::Kind kind, const Value* value = nullptr);
  void add(Statement statement);
  /// A new variable with this value.
  Code let(Variable::Kind kind, Code code);
  /// Variables with the items of a tuple.
  std::vector<Code> unpack(Variable::Kind kind, std::size_t count, Code code);
  /// What `write` adds goes to `body`.
  void within(Body& body, FunctionRef<void()> write);
  void translate(const Block& block);

  // Giving results. An op whose first result has been given is not translated again.
  void bind(const Value& result, Binding binding);
  void give(const Value& result, Code code);
  void give(const OpView& op, Code code) { give(*op.operation().result(), std::move(code)); }
  /// Each item of the tuple `code` is a result, as far as the op has them.
  void give_each(const OpView& op, std::size_t count, Code code);
  void give_numbers(const OpView& op, const std::vector<Code>& codes);
  void give_same(const OpView& op, Expr x) { bind(*op.operation().result(), binding(x)); }
  /// Calls `layer`, and records the name of `result` for the metadata of the weights file.
  void give_call(const Value& result, const Code& layer, const std::vector<Code>& arguments);

  Members& members() { return members_; }

 private:
  explicit Translator(const Legalizer* legalizer) : legalizer_(legalizer) {}

  void translate(Operation& op);
  void apply_form(const OpView& op);
  Binding literal(const Value& value);

  const Legalizer* legalizer_;  // Null for a trial.
  Script script_;
  Members members_{script_};
  Body* body_ = &script_.body;
  LayerPath path_;
  std::unordered_map<const Value*, Binding> bindings_;
};

}  // namespace pirkit::torch
