#include "random_program.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "pirkit/ir/clone.h"

namespace pirkit {

std::int64_t RandomProgram::integer() {
  using Limits = std::numeric_limits<std::int64_t>;
  return one_of<std::int64_t>(
      {0, -1, 7, Limits::min(), Limits::max(), static_cast<std::int64_t>(engine_())});
}

Ints RandomProgram::integers() {
  return some(3, [this] { return integer(); });
}

template <class Float>
Float RandomProgram::finite() {
  using Limits = std::numeric_limits<Float>;
  using Bits = std::conditional_t<sizeof(Float) == 4, std::uint32_t, std::uint64_t>;
  const auto any = std::bit_cast<Float>(static_cast<Bits>(engine_()));
  if (std::isfinite(any) && below(2) == 0) return any;
  return one_of<Float>(
      {0, -Float{0}, 1, Float{1} / 10, 1e15F, Limits::max(), Limits::denorm_min()});
}

template <class Float>
Float RandomProgram::real() {
  using Limits = std::numeric_limits<Float>;
  if (below(4) > 0) return finite<Float>();
  return one_of({Limits::infinity(), -Limits::infinity(), Limits::quiet_NaN()});
}

std::string RandomProgram::text() {
  using namespace std::string_view_literals;
  std::string drawn;
  for (std::size_t count = below(4); count > 0; --count) {
    drawn += one_of({"a"sv, "_"sv, "0"sv, "."sv, " "sv, "\""sv, "\\"sv, "\n"sv, "\0"sv, "\x7f"sv,
                     "#"sv, "%"sv, "中"sv, "null"sv});
  }
  return drawn;
}

DType RandomProgram::element() {
  using enum DType;
  return one_of(
      {Bool, I8, I16, I32, I64, U8, Index, F8E4M3, F8E5M2, F16, BF16, F32, F64, C64, C128});
}

Layout RandomProgram::layout() {
  return static_cast<Layout>(below(static_cast<std::size_t>(Layout::Strided) + 1));
}

TensorType RandomProgram::plain_tensor() {
  return {element(), some(4, [this] { return one_of<std::int64_t>({kDynamic, 0, 1, 224}); }),
          layout()};
}

TensorType RandomProgram::tensor() {
  TensorType drawn = plain_tensor();
  drawn.lod = some(2, [this] { return integers(); });
  drawn.offset = one_of({0, 16});
  return drawn;
}

ProcessMesh RandomProgram::mesh() {
  return {integers(), integers(), some(2, [this] { return text(); })};
}

TensorDist RandomProgram::tensor_dist() {
  return {mesh(), integers(),
          some(2, [this] { return TensorDist::Partial{integer(), integer()}; })};
}

Type RandomProgram::type(int depth) {
  const auto inner = [&] { return type(depth + 1); };
  switch (below(depth < 2 ? 10 : 7)) {
    case 0: return {};
    case 1: return context_.type(ElementType{element()});
    case 2: return context_.type(tensor());
    case 3: return context_.type(SelectedRowsType{tensor()});
    case 4: return context_.type(TensorArrayType{plain_tensor()});
    case 5: return context_.type(static_cast<StackType>(below(3)));
    case 6: return context_.type(DistTensorType{tensor(), tensor_dist(), plain_tensor().dims});
    case 7: return context_.type(VectorType{some(3, inner)});
    case 8:
      return context_.type(SparseCooType{plain_tensor(), plain_tensor().dims, inner(), inner()});
    default: return context_.type(SparseCsrType{plain_tensor(), inner(), inner(), inner()});
  }
}

Scalar RandomProgram::scalar() {
  return one_of<Scalar>({
      {DType::Bool, context_.attribute(true)},
      {DType::I32, context_.attribute(static_cast<std::int32_t>(integer()))},
      {DType::I64, context_.attribute(integer())},
      {DType::F32, context_.attribute(finite<float>())},
      {DType::F64, context_.attribute(finite<double>())},
      {DType::C128, context_.attribute(Complex<double>{finite<double>(), finite<double>()})},
  });
}

Attribute RandomProgram::attribute(int depth) {
  const auto inner = [&] { return attribute(depth + 1); };
  const auto make = [this](auto data) { return context_.attribute(std::move(data)); };
  switch (below(depth < 2 ? 23 : 21)) {
    case 0: return {};
    case 1: return make(below(2) == 0);
    case 2: return make(static_cast<std::int32_t>(integer()));
    case 3: return make(integer());
    case 4: return make(IndexAttr{integer()});
    case 5: return make(real<float>());
    case 6: return make(real<double>());
    case 7: return make(Complex<float>{finite<float>(), finite<float>()});
    case 8: return make(Complex<double>{finite<double>(), finite<double>()});
    case 9: return make(text());
    case 10: return make(TensorName{text()});
    case 11: return make(IntArray{integers()});
    case 12: return make(type());
    case 13: return make(static_cast<DType>(below(static_cast<std::size_t>(DType::String) + 1)));
    case 14: return make(layout());
    case 15:
      return make(
          Place{static_cast<Place::Kind>(one_of({0, 1, 2, 5, 7, 9})), one_of({0, 3}), text()});
    case 16: return make(scalar());
    case 17: return make(mesh());
    case 18: return make(tensor_dist());
    case 19: return context_.array_attribute<std::int64_t>(integers());
    case 20: return context_.array_attribute<double>(some(3, [this] { return real<double>(); }));
    case 21: return make(some(3, inner));
    default: return make(OpDist{mesh(), some(2, inner), some(2, inner), integer()});
  }
}

Operation& RandomProgram::parameter(Builder& builder) {
  const std::string name = text() + std::to_string(serial_++);
  const Tensor weight = Tensor::from_ints(DType::I64, {2}, {integer(), integer()});
  builder.program().weights().emplace(name, weight);
  Operation& made = builder.create("builtin.parameter", {}, {context_.type(weight.type())});
  made.set_attr("parameter_name", context_.attribute(name));
  for (const std::string_view flag : {"persistable", "stop_gradient", "trainable"}) {
    made.set_attr(flag, context_.array_attribute<bool>(Ints{one_of({0, 1})}));
  }
  return made;
}

Operation& RandomProgram::op(Block& block, const std::vector<Value*>& visible, int depth) {
  const std::string_view name =
      one_of({"test.a", "test.b_", "pd_op.unheard_of", "custom_op.c", "no dialect"});
  const std::vector<Value*> operands = some(3, [&] { return one_of(visible); });
  const std::vector<Type> types = some(3, [this] { return type(); });
  const std::size_t regions = depth < 3 && below(4) == 0 ? 1 + below(2) : 0;
  Operation& made =
      block.program().create_op(context_.identifier(name), operands, types, {}, regions);
  block.push_back(made);

  // Between two ops that are alike in everything, no comparison could tell which one was edited.
  made.set_attr("serial", context_.attribute(serial_++));
  for (std::size_t count = below(4); count > 0; --count) {
    made.set_attr(text(), attribute());
  }
  if (below(2) == 0) {
    Ints flags(types.size());
    std::ranges::generate(flags, [this] { return below(2); });
    made.set_attr(one_of({"stop_gradient", "persistable"}), context_.array_attribute<bool>(flags));
  }
  for (Region* region : made.regions()) {
    for (int count = one_of({0, 1, 1, 1, 2}); count > 0; --count) {
      fill(region->add_block(), visible, depth + 1);
    }
  }
  return made;
}

void RandomProgram::fill(Block& block, std::vector<Value*> visible, int depth) {
  for (const Type argument : some(2, [this] { return type(); })) {
    visible.push_back(block.add_argument(argument));
  }
  for (const std::string& key : some(2, [this] { return text(); })) {
    if (key.empty() || block.find_keyword_argument(key)) continue;
    visible.push_back(block.add_keyword_argument(key, type()));
  }
  Builder builder(block);
  for (std::size_t count = depth == 0 ? 1 + below(12) : below(4); count > 0; --count) {
    const Operation& made = below(6) == 0 ? parameter(builder) : op(block, visible, depth);
    for (Value* result : made.results()) {
      result->set_name(context_.identifier(text()));
      visible.push_back(result);
    }
  }
}

std::unique_ptr<Program> RandomProgram::program() {
  auto drawn = std::make_unique<Program>(context_);
  drawn->header().version = static_cast<int>(below(kNewestPirVersion + 1));
  fill(drawn->body(), {nullptr}, 0);
  return drawn;
}

namespace {

class Mismatches {
 public:
  std::string first;

  void expect(bool holds, std::string_view what) {
    if (!holds && first.empty()) first = what;
  }

  void compare(const Region& a, const Region& b) {
    expect(a.blocks().size() == b.blocks().size(), "blocks");
    for (std::size_t i = 0; first.empty() && i < a.blocks().size(); ++i) {
      compare(*a.blocks()[i], *b.blocks()[i]);
    }
  }

 private:
  void define(ValueRange a, ValueRange b) {
    expect(types_of(a) == types_of(b), "types");
    expect(std::ranges::equal(a, b, {}, &Value::keyword, &Value::keyword), "keys");
    for (std::size_t i = 0; first.empty() && i < a.size(); ++i) {
      mapping_.map(a[i], b[i]);
    }
  }

  void compare(const Block& a, const Block& b) {
    define(a.arguments(), b.arguments());
    define(a.keyword_arguments(), b.keyword_arguments());
    expect(a.size() == b.size(), "ops");
    for (auto x = a.begin(), y = b.begin(); first.empty() && x != Block::end(); ++x, ++y) {
      compare(*x, *y);
    }
  }

  void compare(const Operation& a, const Operation& b) {
    const auto mapped = [this](Value* value) { return mapping_.lookup(value); };
    expect(a.name() == b.name(), "name");
    expect(std::ranges::equal(a.operands(), b.operands(), {}, mapped), "operands");
    expect(std::ranges::is_permutation(a.attrs(), b.attrs()), "attributes");
    expect(a.num_regions() == b.num_regions(), "regions");
    define(a.results(), b.results());
    for (std::size_t i = 0; first.empty() && i < a.num_regions(); ++i) {
      compare(a.region(i), b.region(i));
    }
  }

  ValueMapping mapping_;
};

}  // namespace

std::string first_mismatch(const Program& a, const Program& b) {
  Mismatches mismatches;
  mismatches.expect(a.header() == b.header(), "header");
  mismatches.compare(a.region(), b.region());
  return mismatches.first;
}

}  // namespace pirkit
