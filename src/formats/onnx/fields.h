#pragma once

// The field numbers of onnx.proto that lead from a model to the data of its weights.

namespace pirkit {

struct ModelField {
  static constexpr int kIrVersion = 1, kProducer = 2, kProducerVersion = 3, kGraph = 7;
  static constexpr int kDescription = 6, kOpset = 8, kMetadata = 14;
};
inline constexpr int kOpsetVersionField = 2;
inline constexpr int kInitializerField = 5;
inline constexpr int kRawDataField = 9;
inline constexpr int kExternalDataField = 13;
inline constexpr int kDataLocationField = 14;
inline constexpr int kEntryValueField = 2;

}  // namespace pirkit
