#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "pirkit/passes/surgery.h"

namespace pirkit {

enum class Format : std::uint8_t { PirJson, ProgramDesc, Text, Onnx };

/// What is to load the output.
enum class Target : std::uint8_t {
  Paddle33,
  Paddle32,
  Paddle31,
  Paddle30,
  Paddle26,
  OpenVino,
  Lite,
  Onnx,
};

/// "PIR JSON" and the like.
std::string_view format_name(Format format);
/// ".json" and the like.
std::string_view format_extension(Format format);
/// The format that a file of this name is written in. Throws for an unknown extension.
Format format_for_path(const std::filesystem::path& path);

std::vector<Target> all_targets();
/// "paddle-3.3", "openvino" and the like.
std::string_view target_name(Target target);
/// Throws for an unknown name.
Target target_from_name(std::string_view name);
Format format_of(Target target);
/// The PIR version that a Paddle 3 target reads; nothing for the others.
std::optional<int> pir_version_of(Target target);

struct LoadOptions {
  /// A weights file, or a folder with a file per variable. By default they are looked for beside
  /// the program.
  std::optional<std::filesystem::path> weights;
  /// Leave the weights alone.
  bool program_only = false;
  /// Files with the records of custom ops.
  std::vector<std::filesystem::path> records;
  /// Map the weights instead of reading them into memory. That takes no time and no memory, but
  /// nothing may write to their file while the model lives.
  bool mapped = false;
};

struct SaveOptions {
  /// By default the extension of the destination picks it.
  std::optional<Format> format;
  std::optional<Target> target;
  Surgery surgery;
  /// By default only ONNX is optimised.
  std::optional<bool> optimize;
  /// Run in place of the standard pipeline.
  std::vector<std::string> passes;
  /// Write no weights file.
  bool program_only = false;

  /// Indent PIR JSON.
  bool readable = false;
  /// In PIR JSON, avoid the forms that Paddle's CPU predictor gets wrong with its default settings.
  /// A PIR model that is written without a target is never changed.
  bool workarounds = true;

  /// Accept that the target computes int64 and float64 in 32 bits.
  bool narrow = false;

  // For ONNX.
  std::optional<int> opset;
  /// Take `opset` as the lowest wanted, and go higher if the model needs it.
  bool raise_opset = false;
  bool fp16 = false;
  std::vector<std::pair<std::string, std::string>> metadata;

  /// Called now and then with the number of bytes written so far. It may throw to stop.
  std::function<void(std::uint64_t)> on_progress;
};

}  // namespace pirkit
