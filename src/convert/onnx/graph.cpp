#include "convert/onnx/graph.h"

#include <algorithm>

#include "convert/onnx/vocabulary.h"
#include "support/format.h"
#include "support/overloaded.h"

namespace pirkit::onnx {
namespace {

constexpr std::size_t kLargestSharedBytes = 4096;

// What folding may compute in all: so many elements, and so many more for each of a weight.
constexpr std::int64_t kFoldableElements = std::int64_t{1} << 24;
constexpr std::int64_t kFoldsPerWeight = 16;

// What a graph may hold in all: so many values, and so many more for each of the Paddle program.
constexpr std::size_t kGraphValues = std::size_t{1} << 18;
constexpr std::size_t kValuesPerSourceValue = 64;

/// Some ops take nodes for each unit of an attribute.
void check_growth(std::size_t values, const Program& source) {
  if (values <= kGraphValues + kValuesPerSourceValue * source.value_id_limit()) return;
  refuse("the graph grows past the limit of {} values, and {} for each of the model's",
         kGraphValues, kValuesPerSourceValue);
}

/// Protobuf parses messages 100 deep. Each region takes three levels, and the type of a value nine.
constexpr int kMostNestedRegions = 30;

void check_nesting(const Operation& op) {
  int depth = 0;
  for (const Operation* around = &op; around; around = around->parent_op()) {
    ++depth;
  }
  if (depth <= kMostNestedRegions) return;
  refuse("branches and loops are nested past the limit of {}, which ONNX runtimes can parse",
         kMostNestedRegions);
}

/// What holds of a value that is one or the other.
Type either(Context& context, Term a, Term b) {
  if (a.dtype() != b.dtype() || a.is_sequence() != b.is_sequence()) {
    refuse("one branch gives {} and the other {}", to_string(a.value()->type()),
           to_string(b.value()->type()));
  }
  if (a.is_sequence()) return a.value()->type();
  if (!a.has_rank() || !b.has_rank() || a.rank() != b.rank()) {
    return context.type(ElementType{a.dtype()});
  }
  Ints dims = a.dims();
  for (std::size_t i = 0; i < dims.size(); ++i) {
    if (dims[i] != b.dims()[i]) dims[i] = kDynamic;
  }
  return context.tensor_type(a.dtype(), std::move(dims));
}

Type with_dynamic_sizes(Context& context, Term term) {
  if (!term.has_rank()) return term.value()->type();
  return context.tensor_type(term.dtype(), Ints(term.rank(), kDynamic));
}

Type stacked_type(Context& context, Term each) {
  if (!each.has_rank()) return each.value()->type();
  Ints dims = each.dims();
  dims.insert(dims.begin(), kDynamic);
  return context.tensor_type(each.dtype(), std::move(dims));
}

void check_is_carried(Term before, Term after) {
  const bool ranks_differ = before.has_rank() && after.has_rank() && before.rank() != after.rank();
  if (ranks_differ || before.dtype() != after.dtype() ||
      before.is_sequence() != after.is_sequence()) {
    refuse("a loop turns {} into {}", to_string(before.value()->type()),
           to_string(after.value()->type()));
  }
}

Term as_condition(Term condition) {
  return to_scalar(cast(condition, DType::Bool));
}

}  // namespace

/// While it lives, nodes go into a region of a draft op. The real op's result types are known only
/// once its regions are built; it then takes the draft's blocks.
class Graph::InsertionScope {
 public:
  explicit InsertionScope(Graph& graph)
      : builder_(graph.builder_),
        outer_(builder_.block()),
        draft_(builder_.create("onnx.If", {}, {}, {}, 1)) {
    check_nesting(draft_);
    builder_.set_insertion_at_end(draft_.body());
  }
  InsertionScope(const InsertionScope&) = delete;
  InsertionScope& operator=(const InsertionScope&) = delete;
  ~InsertionScope() { builder_.set_insertion_at_end(outer_); }

  Operation& draft() const { return draft_; }

 private:
  OpBuilder& builder_;
  Block& outer_;
  Operation& draft_;
};

Graph::Graph(Program& program, int opset)
    : builder_(program.body()), opset_(opset), foldable_elements_(kFoldableElements) {}

bool Graph::affords_folding(std::int64_t elements) {
  if (elements > foldable_elements_) return false;
  foldable_elements_ -= elements;
  return true;
}

void Graph::require_opset(int lowest, std::string_view what) {
  if (opset_ >= lowest) return;
  wants_higher_opset_ = true;
  refuse("{} needs opset {}", what, lowest);
}

Operation& Graph::create(std::string_view name, const Terms& inputs, ListRef<Type> result_types,
                         ListRef<NamedAttribute> attributes, std::size_t num_regions) {
  if (origin_) check_growth(program().value_id_limit() + result_types.size(), origin_->program());
  std::vector<Value*> operands;
  for (const Term input : inputs) {
    operands.push_back(input.exists() ? input.value() : nullptr);
  }
  Operation& node = program().create_op(builder_.context().identifier(strformat("onnx.{}", name)),
                                        operands, result_types, attributes, num_regions);
  if (origin_) node.set_location(origin_->location());
  origins_.resize(program().op_id_limit());
  origins_[node.id()] = origin_;
  return builder_.insert(node);
}

Terms Graph::results_of(const Operation& node) {
  Terms terms;
  for (Value* result : node.results()) {
    terms.emplace_back(*this, result);
  }
  return terms;
}

void Graph::set_origin(const Operation* origin) {
  origin_ = origin;
  is_rewriting_ = false;  // In case the op before was refused in the middle of a rewrite.
}

const Operation* Graph::origin_of(const Operation& node) const {
  return node.id() < origins_.size() ? origins_[node.id()] : nullptr;
}

// Constants and the interface.

Term Graph::initializer(const std::string& identity, Type type, const Tensor* tensor) {
  const auto known = initializers_.find(identity);
  if (known != initializers_.end() && !known->second->is_erased()) return {*this, known->second};
  // Initializers belong to the top graph, where every region sees them.
  OpBuilder top(program().body());
  top.set_insertion_at_start(program().body());
  const std::string key = std::to_string(program().value_id_limit());
  Value* value = tensor ? top.parameter(key, *tensor) : top.parameter(key, type);
  if (!identity.empty()) initializers_[identity] = value;
  return {*this, value};
}

Term Graph::constant(const Tensor& tensor) {
  std::string identity;
  if (tensor.byte_size() <= kLargestSharedBytes) {
    identity = strformat("{}{}", short_name(tensor.dtype()), shape_to_string(tensor.dims()));
    const Bytes bytes = tensor.bytes();
    identity.append(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  }
  return initializer(identity, {}, &tensor);
}

Term Graph::constant(const Input& value, DType dtype) {
  const Overloaded make = {
      [&](Term term) { return cast(term, dtype); },
      [&](std::int64_t number) { return constant(Tensor::from_ints(dtype, {}, {number})); },
      [&](double number) { return constant(Tensor::from_doubles(dtype, {}, {number})); },
      [&](const Ints& list) {
        return constant(Tensor::from_ints(dtype, {std::ssize(list)}, list));
      },
      [&](const std::vector<double>& list) {
        return constant(Tensor::from_doubles(dtype, {std::ssize(list)}, list));
      },
  };
  return std::visit(make, value.data());
}

Term Graph::parameter(std::string_view name, Type type, const Tensor* weight) {
  const std::string identity = strformat("%{}", name);
  if (weight && !initializers_.contains(identity)) {
    foldable_elements_ += kFoldsPerWeight * weight->size();
  }
  const Term term = initializer(identity, type, weight);
  term.value()->set_name(builder_.context().identifier(name));
  return term;
}

Term Graph::input(std::string_view name, DType dtype, const Ints& dims) {
  Value* value = builder_.input(name, builder_.context().tensor_type(dtype, dims));
  value->set_name(builder_.context().identifier(name));
  return {*this, value};
}

Term Graph::placeholder(Type type) {
  return {*this, create("placeholder", {}, {type}).result()};
}

void Graph::output(std::string_view name, std::size_t column, Term value) {
  builder_.output(name, column, value.value());
}

Term Graph::ints(const IntList& list) {
  Terms vectors;
  for (const Input& piece : list.pieces()) {
    const Term term = constant(piece, DType::I64);
    vectors.push_back(term.has_rank() && term.rank() == 0 ? unsqueeze(term, {0}) : flatten(term));
  }
  return vectors.empty() ? constant(Ints{}, DType::I64) : concat(vectors, 0);
}

Term Graph::full(const IntList& sizes, const Input& fill, DType dtype) {
  const Term value = to_scalar(constant(fill, dtype));
  const std::optional<Tensor> known = value.constant();
  if (!known || dtype == DType::BF16) return expand(value, sizes);
  Context& context = builder_.context();
  const Attribute number = is_float(dtype) ? context.attribute(known->to_doubles()[0])
                                           : context.attribute(known->to_ints()[0]);
  return op("ConstantOfShape", {ints(sizes)},
            {{"value", context.attribute(Scalar{dtype, number})}});
}

Term Graph::range(const Input& start, const Input& end, const Input& step) {
  const auto bound = [](const Input& given) -> Input {
    return given.term() ? Input(to_scalar(*given.term())) : given;
  };
  return op("Range", {bound(start), bound(end), bound(step)});
}

Term Graph::empty_sequence(DType dtype) {
  return op("SequenceEmpty", {}, {{"dtype", dtype}});
}

// Control flow.

void Graph::check_can_cross_regions(const Terms& terms) {
  if (std::ranges::any_of(terms, &Term::is_sequence)) require_opset(13, "a sequence in If or Loop");
}

void Graph::yield(const Terms& terms) {
  check_can_cross_regions(terms);
  std::vector<Value*> values;
  for (const Term term : terms) {
    // A region gives out only what its own nodes make, so clean-up will add an Identity.
    const bool is_borrowed =
        term.value()->block() != &builder_.block() || std::ranges::count(values, term.value()) > 0;
    if (term.is_sequence() && is_borrowed) require_opset(14, "Identity on a sequence");
    values.push_back(term.value());
  }
  builder_.yield(values);
}

Terms Graph::branch(Term condition, FunctionRef<Terms()> then_body,
                    FunctionRef<Terms()> else_body) {
  condition = as_condition(condition);
  if (const auto known = condition.integer()) return *known != 0 ? then_body() : else_body();

  const auto build = [&](FunctionRef<Terms()> body, Terms& given) {
    const InsertionScope scope(*this);
    given = body();
    yield(given);
    return &scope.draft();
  };
  Terms from_then;
  Terms from_else;
  const std::array drafts = {build(then_body, from_then), build(else_body, from_else)};
  if (from_then.size() != from_else.size()) fail_internal("the branches give different counts");

  std::vector<Type> types;
  for (std::size_t i = 0; i < from_then.size(); ++i) {
    types.push_back(either(builder_.context(), from_then[i], from_else[i]));
  }
  Operation& node = create("If", {condition}, types, {}, drafts.size());
  for (std::size_t i = 0; i < drafts.size(); ++i) {
    node.region(i).take_blocks(drafts[i]->region(0));
    drafts[i]->erase();
  }
  return results_of(node);
}

Terms Graph::loop(const Input& trips, Term condition, const Terms& initial,
                  FunctionRef<Trip(Term, const Terms&)> body) {
  Context& context = builder_.context();
  const Term always = constant(true, DType::Bool);
  Terms operands = {trips.exists() ? to_scalar(constant(trips, DType::I64)) : Term(),
                    condition.exists() ? as_condition(condition) : always};
  operands.insert(operands.end(), initial.begin(), initial.end());

  std::vector<Type> types;
  Operation* draft = nullptr;
  {
    const InsertionScope scope(*this);
    draft = &scope.draft();
    const auto argument = [&](Type type) { return Term(*this, draft->body().add_argument(type)); };
    const Term number = argument(context.tensor_type(DType::I64, {}));
    const Term going = argument(context.tensor_type(DType::Bool, {}));
    Terms carried;
    for (const Term term : initial) {
      carried.push_back(argument(with_dynamic_sizes(context, term)));
    }

    const Trip trip = body(number, carried);
    if (trip.next.size() != carried.size()) fail_internal("a loop's body gives the wrong count");
    Terms given = {trip.go_on.exists() ? as_condition(trip.go_on) : going};
    for (std::size_t i = 0; i < carried.size(); ++i) {
      check_is_carried(carried[i], trip.next[i]);
      types.push_back(either(context, initial[i], given.emplace_back(trip.next[i])));
    }
    for (const Term each : trip.stacked) {
      types.push_back(stacked_type(context, given.emplace_back(each)));
    }
    yield(given);
  }
  Operation& node = create("Loop", operands, types, {}, 1);
  node.region(0).take_blocks(draft->region(0));
  draft->erase();
  return results_of(node);
}

}  // namespace pirkit::onnx
