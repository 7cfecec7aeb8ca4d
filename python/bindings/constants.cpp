#include "constants.h"

#include "pirkit/ops/literal.h"
#include "pirkit/ops/registry.h"
#include "pirkit/support/limits.h"
#include "pirkit/text.h"
#include "support/format.h"

namespace pirkit::python {
namespace {

using namespace nb::literals;

Attribute widest_attribute(Context& context, nb::handle value, std::size_t depth) {
  if (depth > limits::kTypeDepth) fail_invalid("the lists are nested too deeply");
  if (nb::hasattr(value, "tolist")) {  // NumPy's scalars and arrays.
    return widest_attribute(context, value.attr("tolist")(), depth + 1);
  }
  if (value.is_none()) return {};
  if (nb::isinstance<nb::bool_>(value)) return context.attribute(nb::cast<bool>(value));
  if (nb::isinstance<nb::int_>(value)) {
    std::int64_t integer = 0;
    if (!nb::try_cast(value, integer)) fail_invalid("the integer does not fit in 64 bits");
    return context.attribute(integer);
  }
  if (nb::isinstance<nb::float_>(value)) return context.attribute(nb::cast<double>(value));
  if (PyComplex_Check(value.ptr())) {
    return context.attribute(Complex<double>{nb::cast<double>(value.attr("real")),
                                             nb::cast<double>(value.attr("imag"))});
  }
  if (std::string text; nb::try_cast(value, text)) return context.attribute(std::move(text));
  if (nb::isinstance<TypeCopy>(value)) return context.attribute(to_type(context, value));
  if (nb::isinstance<AttributeCopy>(value)) {
    return parse_attribute(context, nb::cast<const AttributeCopy&>(value).text);
  }
  if (!nb::isinstance<nb::list>(value) && !nb::isinstance<nb::tuple>(value)) {
    throw nb::type_error(
        "an attribute is a number, a str, a Type, an Attribute or a list of these");
  }
  ArrayAttr elements;
  for (const nb::handle element : value) {
    elements.push_back(widest_attribute(context, element, depth + 1));
  }
  return context.attribute(std::move(elements));
}

nb::object shape_of(const TypeCopy& type) {
  if (!type.dense) return nb::none();
  return nb::tuple(nb::cast(type.dense->dims));
}

template <class Copy>
void bind_spelling(nb::class_<Copy>& copy, const char* name) {
  copy.def("__str__", [](const Copy& self) { return self.text; })
      .def("__repr__",
           [name](const Copy& self) { return nb::str("{}({!r})").format(name, self.text); })
      .def(
          "__eq__", [](const Copy& a, const Copy& b) { return a.text == b.text; },
          nb::is_operator())
      .def("__hash__", [](const Copy& self) { return std::hash<std::string>()(self.text); });
}

}  // namespace

TypeCopy::TypeCopy(Type type) : text(to_string(type)) {
  if (type.dense()) dense = *type.dense();
}

nb::str to_str(std::string_view text) {
  return nb::steal<nb::str>(PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "replace"));
}

Type to_type(Context& context, nb::handle type) {
  if (!nb::isinstance<TypeCopy>(type) && !nb::isinstance<nb::str>(type)) {
    throw nb::type_error("a type is a pirkit.Type or its spelling, such as 'f32[?,3]'");
  }
  const nb::bytes spelling(nb::str(type).attr("encode")());
  return parse_type(context, {spelling.c_str(), spelling.size()});
}

nb::object to_python(Attribute attribute) {
  if (!attribute) return nb::none();
  if (const auto* flag = attribute.get_if<bool>()) return nb::bool_(*flag);
  if (attribute.is_integral()) return nb::int_(attribute.as_int());
  if (attribute.is_real()) return nb::float_(attribute.as_double());
  if (const auto* text = attribute.get_if<std::string>()) return to_str(*text);
  if (const auto* dtype = attribute.get_if<DType>()) return to_str(long_name(*dtype));
  if (const auto* ints = attribute.get_if<IntArray>()) return nb::cast(ints->values);
  if (const auto* type = attribute.get_if<Type>()) return nb::cast(TypeCopy(*type));
  if (const auto* number = attribute.get_if<Complex<float>>()) {
    return nb::steal(PyComplex_FromDoubles(number->real, number->imaginary));
  }
  if (const auto* number = attribute.get_if<Complex<double>>()) {
    return nb::steal(PyComplex_FromDoubles(number->real, number->imaginary));
  }
  if (!attribute.is<ArrayAttr>()) return nb::cast(AttributeCopy{to_string(attribute)});
  nb::list elements;
  for (const Attribute element : attribute.as_array()) {
    elements.append(to_python(element));
  }
  return elements;
}

Attribute to_attribute(Context& context, nb::handle value, std::string_view op_name,
                       std::string_view name) {
  const Attribute widest = widest_attribute(context, value, 0);
  const OpDef* def = OpRegistry::of(context).find(op_name);
  const AttrDef* declared = def ? def->find_attribute(name) : nullptr;
  if (!declared) return widest;
  const AttrKind kind = declared->type.kind;
  const bool is_spelled =
      widest.is<std::string>() && (kind == AttrKind::DType || kind == AttrKind::Place);
  const Attribute given = is_spelled ? parse_attribute(context, widest.as_string()) : widest;
  return coerce(context, given, declared->type);
}

void bind_constants(nb::module_& module) {
  const auto make_type = [](TypeCopy* self, std::string_view text) {
    Context context;
    new (self) TypeCopy(parse_type(context, text));
  };
  const auto dtype_of = [](const TypeCopy& self) {
    return self.dense ? std::optional(long_name(self.dense->dtype)) : std::nullopt;
  };
  nb::class_<TypeCopy> type(module, "Type");
  type.def("__init__", make_type, "text"_a)
      .def_prop_ro("dtype", dtype_of)
      .def_prop_ro("shape", shape_of);
  bind_spelling(type, "Type");

  const auto make_attribute = [](AttributeCopy* self, std::string_view text) {
    Context context;
    new (self) AttributeCopy{to_string(parse_attribute(context, text))};
  };
  nb::class_<AttributeCopy> attribute(module, "Attribute");
  attribute.def("__init__", make_attribute, "text"_a);
  bind_spelling(attribute, "Attribute");
}

}  // namespace pirkit::python
