#include "formats/onnx/writer.h"

#include <algorithm>
#include <array>
#include <limits>

#include <protozero/pbf_writer.hpp>

#include "formats/onnx/fields.h"
#include "formats/onnx/messages.h"
#include "support/format.h"

namespace pirkit {
namespace {

using protozero::pbf_writer;

/// Protobuf parses no message past 2 GiB, and some of its releases stop a little short of that.
constexpr std::uint64_t kLargestFile = std::numeric_limits<std::int32_t>::max() - (1 << 20);
/// Shape inference reads small tensors, and cannot if they are external.
constexpr std::size_t kSmallestExternal = 1024;
/// Lets a runtime map each tensor straight from the file.
constexpr std::uint64_t kExternalAlignment = 4096;
/// TensorProto.DataLocation.EXTERNAL
constexpr int kExternalLocation = 1;

/// The lowest IR version that has the opset, since a runtime rejects versions newer than its own.
int ir_version_for(int opset) {
  // The first opset of IR version 7, of version 8, and so on.
  constexpr std::array kFirstOpsets = {12, 15, 19, 21, 23, 24, 25, 28};
  return 6 + static_cast<int>(std::ranges::upper_bound(kFirstOpsets, opset) - kFirstOpsets.begin());
}

/// The tag and the length that go before a string or a message of `size` bytes.
std::string field_start(int field, std::uint64_t size) {
  constexpr int kLengthDelimited = 2;
  std::string bytes;
  protozero::add_varint_to_buffer(&bytes, field << 3 | kLengthDelimited);
  protozero::add_varint_to_buffer(&bytes, size);
  return bytes;
}

std::string encode_model_fields(const OnnxModel& model) {
  std::string opset;
  pbf_writer(opset).add_int64(kOpsetVersionField, model.opset);
  std::string bytes;
  pbf_writer writer(bytes);
  writer.add_int64(ModelField::kIrVersion, ir_version_for(model.opset));
  writer.add_string(ModelField::kProducer, "pirkit");
  writer.add_string(ModelField::kProducerVersion, model.producer_version);
  if (!model.description.empty()) writer.add_string(ModelField::kDescription, model.description);
  writer.add_message(ModelField::kOpset, opset);
  for (const auto& [key, value] : model.metadata) {
    writer.add_message(ModelField::kMetadata, encode_entry(key, value));
  }
  return bytes;
}

/// An initializer as a field of the graph: `start`, and then its data unless that is external.
struct Initializer {
  std::string_view name;
  const Tensor* tensor;
  std::string start = {};
  std::optional<std::uint64_t> external_offset = {};

  std::uint64_t size() const { return start.size() + (external_offset ? 0 : tensor->byte_size()); }

  void place_inline() {
    const std::string header =
        encode_tensor_header(name, *tensor) + field_start(kRawDataField, tensor->byte_size());
    start = field_start(kInitializerField, header.size() + tensor->byte_size()) + header;
  }

  void place_externally(std::string_view file, std::uint64_t offset) {
    std::string message = encode_tensor_header(name, *tensor);
    pbf_writer writer(message);
    writer.add_message(kExternalDataField, encode_entry("location", file));
    writer.add_message(kExternalDataField, encode_entry("offset", std::to_string(offset)));
    writer.add_message(kExternalDataField,
                       encode_entry("length", std::to_string(tensor->byte_size())));
    writer.add_enum(kDataLocationField, kExternalLocation);
    start = field_start(kInitializerField, message.size()) + message;
    external_offset = offset;
  }
};

std::vector<Initializer> initializers_of(const Program& program) {
  std::vector<Initializer> initializers;
  for (const Operation& op : program.body()) {
    if (!op.is("builtin.parameter")) continue;
    const Tensor& tensor = program.weights().at(op.attr("parameter_name").as_string());
    initializers.push_back({op.result()->name(), &tensor});
    initializers.back().place_inline();
  }
  return initializers;
}

std::uint64_t total_size(const std::vector<Initializer>& initializers) {
  std::uint64_t size = 0;
  for (const Initializer& initializer : initializers) {
    size += initializer.size();
  }
  return size;
}

void write_data(const Tensor& tensor, Sink& sink) {
  tensor.stream([&](Bytes piece) { sink.write(piece); });
}

void write_external_data(std::vector<Initializer>& initializers, const ExternalData& external) {
  Sink& sink = external.open();
  std::uint64_t offset = 0;
  for (Initializer& initializer : initializers) {
    if (initializer.tensor->byte_size() < kSmallestExternal) continue;
    const std::string padding(-offset % kExternalAlignment, '\0');
    sink.write(padding);
    initializer.place_externally(external.name, offset + padding.size());
    write_data(*initializer.tensor, sink);
    offset += padding.size() + initializer.tensor->byte_size();
  }
}

}  // namespace

bool write_onnx_model(const OnnxModel& model, Sink& sink, const ExternalData& external) {
  const std::string fields = encode_model_fields(model);
  const std::string graph =
      encode_graph("main", model.program->body(), model.inputs, model.outputs);
  std::vector<Initializer> initializers = initializers_of(*model.program);
  const auto is_too_large = [&] {
    return fields.size() + graph.size() + total_size(initializers) > kLargestFile;
  };

  const bool uses_external = is_too_large();
  if (uses_external) write_external_data(initializers, external);
  if (is_too_large()) refuse("even without its weights, the model is past ONNX's limit of 2 GB");

  sink.write(fields);
  sink.write(field_start(ModelField::kGraph, graph.size() + total_size(initializers)));
  sink.write(graph);
  for (const Initializer& initializer : initializers) {
    sink.write(initializer.start);
    if (!initializer.external_offset) write_data(*initializer.tensor, sink);
  }
  return uses_external;
}

}  // namespace pirkit
