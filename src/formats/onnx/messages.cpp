#include "formats/onnx/messages.h"

#include <protozero/pbf_writer.hpp>

#include "formats/onnx/fields.h"
#include "support/format.h"

namespace pirkit {
namespace {

using protozero::pbf_writer;

// Field numbers, from onnx.proto.
struct TensorField {
  static constexpr int kDims = 1, kDataType = 2, kName = 8;
};
struct GraphField {
  static constexpr int kNode = 1, kName = 2, kInput = 11, kOutput = 12;
};
struct NodeField {
  static constexpr int kInput = 1, kOutput = 2, kName = 3, kOpType = 4, kAttribute = 5;
};
struct AttributeField {
  static constexpr int kName = 1, kFloat = 2, kInt = 3, kString = 4, kTensor = 5, kGraph = 6;
  static constexpr int kListOffset = 5;  // From a single value's field to that of a list of them.
  static constexpr int kType = 20;
};
struct TypeField {
  static constexpr int kTensor = 1, kSequence = 4;
  static constexpr int kElement = 1, kShape = 2;  // In the two above.
  static constexpr int kDim = 1;                  // In a shape.
  static constexpr int kSize = 1, kSizeName = 2;  // In a dimension.
};
struct ValueField {
  static constexpr int kName = 1, kType = 2;
};

void add_text(pbf_writer& writer, int field, std::string_view text) {
  writer.add_bytes(field, text.data(), text.size());
}

/// A message with one field, which is a message or a string.
std::string wrapped(int field, std::string_view content) {
  std::string bytes;
  pbf_writer writer(bytes);
  add_text(writer, field, content);
  return bytes;
}

std::string encode_shape(const OnnxPort& port) {
  const Ints& dims = port.value->dims();
  const std::vector<std::string>& names = port.dim_names;
  std::string shape;
  for (std::size_t i = 0; i < dims.size(); ++i) {
    std::string dim;
    pbf_writer writer(dim);
    if (dims[i] != kDynamic || port.has_negative_sizes) {
      writer.add_int64(TypeField::kSize, dims[i]);
    } else if (i < names.size() && !names[i].empty()) {
      add_text(writer, TypeField::kSizeName, names[i]);
    }
    shape += wrapped(TypeField::kDim, dim);
  }
  return shape;
}

std::string encode_type(const OnnxPort& port) {
  const Type type = port.value->type();
  const auto* unranked = type.get_if<ElementType>();
  std::string tensor;
  pbf_writer writer(tensor);
  writer.add_int32(TypeField::kElement, onnx_data_type(unranked ? unranked->dtype : type.dtype()));
  if (type.is<TensorType>()) {
    add_text(writer, TypeField::kShape, encode_shape(port));
  }
  std::string bytes = wrapped(TypeField::kTensor, tensor);
  if (!type.is<TensorArrayType>()) return bytes;
  return wrapped(TypeField::kSequence, wrapped(TypeField::kElement, bytes));
}

std::string encode_port(const OnnxPort& port) {
  return wrapped(ValueField::kName, port.value->name()) +
         wrapped(ValueField::kType, encode_type(port));
}

std::string encode_scalar(const Scalar& scalar) {
  const Tensor tensor = is_float(scalar.dtype)
                            ? Tensor::from_doubles(scalar.dtype, {1}, {scalar.value.as_double()})
                            : Tensor::from_ints(scalar.dtype, {1}, {scalar.value.as_int()});
  const std::string_view data(reinterpret_cast<const char*>(tensor.bytes().data()),
                              tensor.byte_size());
  return encode_tensor_header("", tensor) + wrapped(kRawDataField, data);
}

/// Adds one value, to the field for its kind plus `offset`. Returns that field.
int add_attribute_value(pbf_writer& writer, Attribute value, int offset) {
  if (const auto* real = value.get_if<float>()) {
    writer.add_float(AttributeField::kFloat + offset, *real);
    return AttributeField::kFloat + offset;
  }
  if (const auto* text = value.get_if<std::string>()) {
    add_text(writer, AttributeField::kString + offset, *text);
    return AttributeField::kString + offset;
  }
  if (const auto* scalar = value.get_if<Scalar>()) {
    add_text(writer, AttributeField::kTensor + offset, encode_scalar(*scalar));
    return AttributeField::kTensor + offset;
  }
  const std::int64_t number = value.is<DType>() ? onnx_data_type(value.as_dtype()) : value.as_int();
  writer.add_int64(AttributeField::kInt + offset, number);
  return AttributeField::kInt + offset;
}

/// An AttributeType is numbered one below the field that holds its value.
void add_attribute_type(pbf_writer& writer, int field) {
  writer.add_int32(AttributeField::kType, field - 1);
}

std::string encode_attribute(const NamedAttribute& attribute) {
  std::string bytes = wrapped(AttributeField::kName, attribute.name);
  pbf_writer writer(bytes);
  int field = AttributeField::kInt + AttributeField::kListOffset;
  if (const auto* list = attribute.value.get_if<ArrayAttr>()) {
    for (const Attribute element : *list) {
      field = add_attribute_value(writer, element, AttributeField::kListOffset);
    }
  } else {
    field = add_attribute_value(writer, attribute.value, 0);
  }
  add_attribute_type(writer, field);
  return bytes;
}

std::vector<OnnxPort> as_ports(ValueRange values, bool have_negative_sizes = false) {
  std::vector<OnnxPort> ports;
  for (const Value* value : values) {
    ports.push_back({value, {}, have_negative_sizes});
  }
  return ports;
}

std::string encode_region(const Operation& op, std::size_t index) {
  const std::string_view branch = index == 0 ? "then_branch" : "else_branch";
  const std::string_view name = op.is("onnx.If") ? branch : "body";
  const Block& block = op.body(index);
  std::string bytes = wrapped(AttributeField::kName, name);
  pbf_writer writer(bytes);
  // MNN tells graphs apart by their names.
  const std::string graph_name = strformat("{}/{}", op.attr(kNodeNameAttr).as_string(), name);
  const std::vector<OnnxPort> inputs = as_ports(block.arguments(), op.has_attr(kNegativeSizesAttr));
  const std::vector<OnnxPort> outputs = as_ports(block.last_op()->operands());
  add_text(writer, AttributeField::kGraph, encode_graph(graph_name, block, inputs, outputs));
  add_attribute_type(writer, AttributeField::kGraph);
  return bytes;
}

std::string encode_node(const Operation& op) {
  std::string bytes;
  pbf_writer writer(bytes);
  for (const Value* operand : op.operands()) {
    add_text(writer, NodeField::kInput, operand ? operand->name().str() : "");
  }
  for (const Value* result : op.results()) {
    add_text(writer, NodeField::kOutput, result->name());
  }
  add_text(writer, NodeField::kName, op.attr(kNodeNameAttr).as_string());
  add_text(writer, NodeField::kOpType, op.short_name());
  for (const NamedAttribute& attribute : op.attrs()) {
    if (attribute.name == kNodeNameAttr || attribute.name == kNegativeSizesAttr) continue;
    add_text(writer, NodeField::kAttribute, encode_attribute(attribute));
  }
  for (std::size_t i = 0; i < op.num_regions(); ++i) {
    add_text(writer, NodeField::kAttribute, encode_region(op, i));
  }
  return bytes;
}

}  // namespace

int onnx_data_type(DType dtype) {
  switch (dtype) {
    case DType::F32: return 1;
    case DType::U8: return 2;
    case DType::I8: return 3;
    case DType::U16: return 4;
    case DType::I16: return 5;
    case DType::I32: return 6;
    case DType::I64: return 7;
    case DType::Bool: return 9;
    case DType::F16: return 10;
    case DType::F64: return 11;
    case DType::U32: return 12;
    case DType::U64: return 13;
    case DType::BF16: return 16;
    default: refuse("ONNX Runtime has no {} tensors", long_name(dtype));
  }
}

std::string encode_tensor_header(std::string_view name, const Tensor& tensor) {
  std::string bytes;
  pbf_writer writer(bytes);
  for (const std::int64_t size : tensor.dims()) {
    writer.add_int64(TensorField::kDims, size);
  }
  writer.add_int32(TensorField::kDataType, onnx_data_type(tensor.dtype()));
  if (!name.empty()) add_text(writer, TensorField::kName, name);
  return bytes;
}

std::string encode_graph(std::string_view name, const Block& block, ListRef<OnnxPort> inputs,
                         ListRef<OnnxPort> outputs) {
  std::string bytes;
  pbf_writer writer(bytes);
  for (const Operation& op : block) {
    if (op.dialect() == "onnx") add_text(writer, GraphField::kNode, encode_node(op));
  }
  add_text(writer, GraphField::kName, name);
  for (const OnnxPort& port : inputs) {
    add_text(writer, GraphField::kInput, encode_port(port));
  }
  for (const OnnxPort& port : outputs) {
    add_text(writer, GraphField::kOutput, encode_port(port));
  }
  return bytes;
}

std::string encode_entry(std::string_view key, std::string_view value) {
  return wrapped(1, key) + wrapped(2, value);
}

}  // namespace pirkit
