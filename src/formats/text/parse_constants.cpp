// Reads what ir/spelling.cpp and the printer write.

#include "formats/text/parse_constants.h"

#include "formats/text/syntax.h"
#include "pirkit/support/limits.h"
#include "pirkit/text.h"
#include "support/format.h"
#include "support/numbers.h"
#include "support/text.h"

namespace pirkit {
namespace text {
namespace {

/// A number whose width is not known until what follows it has been read.
struct Digits {
  Token token;
  bool is_negated = false;  ///< For `-inf`, which is two tokens.

  /// The "n" is for `inf` and `nan`.
  bool is_whole() const { return token.text.find_first_of(".eEn") == std::string_view::npos; }

  template <class Number>
  std::optional<Number> as() const {
    const std::optional<Number> number = parse_number<Number>(token.text);
    if (!number) return std::nullopt;
    return is_negated ? -*number : *number;
  }
};

class ConstantParser {
 public:
  ConstantParser(Context& context, Lexer& lexer, std::size_t depth = 0)
      : context_(context), lexer_(lexer), depth_(depth) {
    if (depth < limits::kTypeDepth) return;
    lexer.fail(strformat("types and attributes are nested past the limit of {}", depth));
  }

  Type type() { return lexer_.accept("null") ? Type() : context_.type(type_data()); }

  Attribute attribute(AttrType declared) {
    return lexer_.accept("null") ? Attribute() : context_.attribute(attribute_data(declared));
  }

 private:
  Type inner_type() { return ConstantParser(context_, lexer_, depth_ + 1).type(); }
  Attribute inner_attribute(AttrType declared = {}) {
    return ConstantParser(context_, lexer_, depth_ + 1).attribute(declared);
  }

  // Building blocks.

  template <class Read>
  auto list(Read read_item, std::string_view open = "[", std::string_view close = "]") {
    std::vector<std::invoke_result_t<Read>> items;
    lexer_.list(open, close, [&] { items.push_back(read_item()); });
    return items;
  }

  /// `<field, field, ...>`. A braced list is evaluated in order, so `read` can build its result
  /// from one.
  template <class Read>
  auto angled(Read read) {
    lexer_.expect("<");
    auto value = read();
    lexer_.expect(">");
    return value;
  }

  /// Skips the comma before the next field: `then().dims()`.
  ConstantParser& then() {
    lexer_.expect(",");
    return *this;
  }

  template <class T>
  T choice(std::optional<T> (*look_up)(std::string_view), std::string_view wanted) {
    const std::optional<T> known = look_up(lexer_.peek().text);
    if (!known) lexer_.fail_expected(wanted);
    lexer_.take();
    return *known;
  }

  std::int64_t integer() { return lexer_.integer(); }
  std::string string() { return lexer_.string(); }
  Ints ints() {
    return list([this] { return integer(); });
  }
  std::vector<std::string> strings() {
    return list([this] { return string(); });
  }
  Layout layout() { return choice(layout_from_name, "a layout"); }

  // Types.

  TypeData type_data() {
    if (lexer_.accept("stack")) return StackType::Stack;
    if (lexer_.accept("inlet")) return StackType::Inlet;
    if (lexer_.accept("outlet")) return StackType::Outlet;
    if (lexer_.accept("vec")) return VectorType{list([this] { return inner_type(); }, "<", ">")};
    if (lexer_.accept("rows")) return angled([this] { return SelectedRowsType{tensor()}; });
    if (lexer_.accept("array")) return angled([this] { return TensorArrayType{tensor()}; });
    if (lexer_.accept("coo")) return angled([this] { return sparse_coo(); });
    if (lexer_.accept("csr")) return angled([this] { return sparse_csr(); });
    if (lexer_.accept("dist")) return angled([this] { return dist_tensor(); });
    const DType dtype = choice(dtype_from_short_name, "a type");
    if (lexer_.at("[")) return tensor_of(dtype);
    return ElementType{dtype};
  }

  Ints dims() {
    const Token start = lexer_.peek();
    Ints sizes = list([this] { return lexer_.accept("?") ? kDynamic : integer(); });
    if (sizes.size() <= limits::kRank) return sizes;
    lexer_.fail_at(start,
                   strformat("rank {} is past the limit of {}", sizes.size(), limits::kRank));
  }

  TensorType tensor() { return tensor_of(choice(dtype_from_short_name, "a tensor type")); }

  TensorType tensor_of(DType dtype) {
    TensorType tensor{dtype, dims()};
    if (!lexer_.at("<")) return tensor;
    lexer_.list("<", ">", [&] {
      if (lexer_.accept("lod")) {
        lexer_.expect("=");
        tensor.lod = list([this] { return ints(); });
      } else if (lexer_.accept("offset")) {
        lexer_.expect("=");
        tensor.offset = integer();
      } else {
        tensor.layout = layout();
      }
    });
    return tensor;
  }

  SparseCooType sparse_coo() {
    return {tensor(), then().dims(), then().inner_type(), then().inner_type()};
  }

  SparseCsrType sparse_csr() {
    return {tensor(), then().inner_type(), then().inner_type(), then().inner_type()};
  }

  DistTensorType dist_tensor() { return {tensor(), then().tensor_dist(), then().dims()}; }

  ProcessMesh mesh() {
    lexer_.expect("mesh");
    return angled([this] { return ProcessMesh{ints(), then().ints(), then().strings()}; });
  }

  TensorDist tensor_dist() {
    lexer_.expect("tensor_dist");
    return angled([this] { return TensorDist{mesh(), then().ints(), then().partials()}; });
  }

  std::vector<TensorDist::Partial> partials() {
    return list([this] {
      lexer_.expect("[");
      const TensorDist::Partial partial{integer(), then().integer()};
      lexer_.expect("]");
      return partial;
    });
  }

  // Attributes.

  AttributeData attribute_data(AttrType declared) {
    if (lexer_.at(Token::Kind::String)) return string();
    if (at_number()) return number(declared);
    if (lexer_.at("[") && declared.kind != AttrKind::IntArray) return array(declared);
    if (lexer_.at("[") || lexer_.accept("ints")) return IntArray{ints()};
    if (lexer_.accept("true")) return true;
    if (lexer_.accept("false")) return false;
    if (lexer_.accept("any")) return array({});
    if (lexer_.accept("i64")) return array({AttrKind::I64});
    if (lexer_.accept("f64")) return array({AttrKind::F64});
    if (lexer_.accept("cpu")) return Place{Place::Kind::Cpu};
    if (lexer_.accept("anywhere")) return Place{};
    if (lexer_.accept("place")) return angled([this] { return place(); });
    if (lexer_.accept("c64")) return angled([this] { return complex<float>(); });
    if (lexer_.accept("c128")) return angled([this] { return complex<double>(); });
    if (lexer_.accept("type")) return angled([this] { return inner_type(); });
    if (lexer_.accept("layout")) return angled([this] { return layout(); });
    if (lexer_.accept("scalar")) return angled([this] { return scalar(); });
    if (lexer_.accept("tensor_name")) return angled([this] { return TensorName{string()}; });
    if (lexer_.accept("op_dist")) return angled([this] { return op_dist(); });
    if (lexer_.at("mesh")) return mesh();
    if (lexer_.at("tensor_dist")) return tensor_dist();
    return choice(dtype_from_long_name, "an attribute");
  }

  ArrayAttr array(AttrType declared) {
    // The declared kind is that of the elements, and does not reach into a list among them.
    return list([&] { return inner_attribute(lexer_.at("[") ? AttrType{} : declared); });
  }

  Place place() {
    const Token start = lexer_.peek();
    const std::int64_t kind = integer();
    if (kind < 0 || kind > 9 || kind == 6 || kind == 8) {
      lexer_.fail_at(start, "no such kind of place");
    }
    return {static_cast<Place::Kind>(kind), convert<std::int32_t>(then().digits(), "i32"),
            then().string()};
  }

  template <class Part>
  Complex<Part> complex() {
    constexpr std::string_view kWidth = sizeof(Part) == 4 ? "f32" : "f64";
    return {convert<Part>(digits(), kWidth), convert<Part>(then().digits(), kWidth)};
  }

  Scalar scalar() { return {choice(dtype_from_long_name, "a dtype"), then().inner_attribute()}; }
  OpDist op_dist() { return {mesh(), then().array({}), then().array({}), then().integer()}; }

  // Numbers.

  bool at_number() const {
    return lexer_.at(Token::Kind::Number) || lexer_.at("inf") || lexer_.at("nan") || lexer_.at("-");
  }

  Digits digits() {
    if (!at_number()) lexer_.fail_expected("a number");
    const bool is_negated = lexer_.accept("-");
    if (is_negated && !lexer_.at("inf")) lexer_.fail_expected("\"inf\"");
    return {lexer_.take(), is_negated};
  }

  template <class Number>
  Number convert(const Digits& digits, std::string_view width) const {
    const std::optional<Number> number = digits.as<Number>();
    if (number) return *number;
    lexer_.fail_at(digits.token, strformat("{} does not fit in an {}", digits.token.text, width));
  }

  static std::string_view implied_width(const Digits& digits, AttrType declared) {
    // A Scalar may be of any kind. So a long integer stays an integer, since a float may round it.
    constexpr std::size_t kDigitsOfExactFloat = 7;
    const bool is_scalar = declared.kind == AttrKind::Scalar;
    const AttrKind kind = implied_number_kind(declared);
    if (is_scalar && digits.is_whole() && digits.token.text.size() > kDigitsOfExactFloat &&
        (kind == AttrKind::F32 || kind == AttrKind::F64)) {
      return "i64";
    }
    if (kind == AttrKind::F64) return "f64";
    if (kind == AttrKind::F32 || !digits.is_whole()) return "f32";
    if (kind == AttrKind::I32) return "i32";
    return kind == AttrKind::Any && digits.as<std::int32_t>() ? "i32" : "i64";
  }

  AttributeData number(AttrType declared) {
    const Digits value = digits();
    const std::string_view width =
        lexer_.accept(":") ? lexer_.word() : implied_width(value, declared);
    if (width == "i32") return convert<std::int32_t>(value, width);
    if (width == "i64") return convert<std::int64_t>(value, width);
    if (width == "index") return IndexAttr{convert<std::int64_t>(value, width)};
    if (width == "f32") return convert<float>(value, width);
    if (width == "f64") return convert<double>(value, width);
    lexer_.fail_at(value.token, "the width of a number is i32, i64, index, f32 or f64");
  }

  Context& context_;
  Lexer& lexer_;
  std::size_t depth_;
};

}  // namespace

Type read_type(Context& context, Lexer& lexer) {
  return ConstantParser(context, lexer).type();
}

Attribute read_attribute(Context& context, Lexer& lexer, AttrType declared) {
  return ConstantParser(context, lexer).attribute(declared);
}

}  // namespace text

Type parse_type(Context& context, std::string_view text) {
  Lexer lexer(text);
  const Type type = text::read_type(context, lexer);
  lexer.expect_end();
  return type;
}

Attribute parse_attribute(Context& context, std::string_view text) {
  Lexer lexer(text);
  const Attribute attribute = text::read_attribute(context, lexer);
  lexer.expect_end();
  return attribute;
}

}  // namespace pirkit
