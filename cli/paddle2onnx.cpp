#include "paddle2onnx.h"

#include <algorithm>
#include <cctype>

#include "option_values.h"
#include "support/format.h"
#include "support/lexer.h"
#include "support/paths.h"

namespace pirkit::cli {
namespace {

void add_switch(Options& options, const std::string& flag, const std::string& help, bool& setting) {
  options.value(flag, "True|False", help,
                [flag, &setting](const std::string& text) { setting = parse_truth(flag, text); });
}

void add_files(Options& options, Request& request) {
  options.path("-m,--model_dir", "The model's folder", request.source);
  // Before --model_filename, while `source` is still the folder.
  options.value("--params_filename", "FILE", "The weights file in that folder (-pf)",
                [&](const std::string& file) {
                  if (!file.empty()) request.load.weights = request.source / to_path(file);
                });
  options.value("--model_filename", "FILE", "The program file in that folder (-mf)",
                [&](const std::string& file) { request.source /= to_path(file); });
  options.path("-s,--save_file", "The ONNX file to write", request.other);
  options.alias("-mf", "--model_filename");
  options.alias("-pf", "--params_filename");
}

/// Paddle2ONNX's own names for a runtime that has no profile get the default export.
std::string target_for_backend(std::string backend) {
  for (char& letter : backend) {
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  }
  if (backend == "onnxruntime" || backend == "tensorrt" || backend == "others") return "onnx";
  return backend;
}

/// Reads a dict in Python's syntax, whose keys are strings. `None` is an empty one.
void read_dict(std::string_view flag, std::string text,
               FunctionRef<void(const std::string& key, Lexer& value)> read_entry) {
  std::ranges::replace(text, '\'', '"');
  if (text == "None") return;
  try {
    Lexer lexer(text);
    lexer.list("{", "}", [&] {
      const std::string key = lexer.string();
      lexer.expect(":");
      read_entry(key, lexer);
    });
    lexer.expect_end();
  } catch (const Error& error) {
    fail(ErrorKind::Usage, "{} takes a Python dict: {}", flag, error.cause());
  }
}

/// The flags that only Paddle2ONNX 1 has.
void add_edits_of_release_1(Options& options, Surgery& surgery) {
  const auto read_shape = [&surgery](const std::string& input, Lexer& lexer) {
    Surgery::InputShape& shape = surgery.shapes.emplace_back(Surgery::InputShape{input});
    const bool is_tuple = lexer.at("(");
    lexer.list(is_tuple ? "(" : "[", is_tuple ? ")" : "]", [&] {
      shape.dims.push_back(std::to_string(lexer.accept("None") ? kDynamic : lexer.integer()));
    });
  };
  options.value(
      "--input_shape_dict", "DICT", "Sizes of inputs: \"{'x': [1, 3, 224, 224]}\" (-isd)",
      [=](const std::string& text) { read_dict("--input_shape_dict", text, read_shape); });
  options.alias("-isd", "--input_shape_dict");

  const auto read_name = [&surgery](const std::string& output, Lexer& lexer) {
    surgery.renames.emplace_back(output, lexer.string());
  };
  options.value("--output_names", "DICT", "New names of outputs: \"{'old': 'new'}\" (-on)",
                [=](const std::string& text) { read_dict("--output_names", text, read_name); });
  options.alias("-on", "--output_names");

  options.value("--custom_ops", "{}", "Must be empty", [](const std::string& text) {
    bool is_empty = true;
    read_dict("--custom_ops", text, [&](const std::string& /*op*/, Lexer& lexer) {
      lexer.string();
      is_empty = false;
    });
    if (!is_empty) fail(ErrorKind::Usage, "pirkit writes standard ONNX, with no custom ops");
  });
}

/// Scripts pass these, and pirkit has no use for them.
void add_idle_flags(Options& options) {
  for (const char* flag : {"--enable_onnx_checker", "--enable_dist_prim_all", "--enable_verbose",
                           "--enable_dev_version", "--external_filename",
                           "--enable_paddle_fallback", "--save_calibration_file"}) {
    options.value(flag, "VALUE", "Has no effect", [](const std::string&) {});
  }
}

}  // namespace

void declare_paddle2onnx(Options& options, Request& request) {
  SaveOptions& save = request.save;
  save.format = Format::Onnx;
  save.raise_opset = true;
  options.allow_abbreviations();
  options.value("-d,--deploy_backend", "NAME",
                "onnxruntime, tensorrt, others, or a --target of convert",
                [&](const std::string& backend) { save.target = target_for_backend(backend); });

  add_files(options, request);
  options.value("--opset_version", "N", "The lowest opset wanted (-ov)",
                [&](const std::string& text) { save.opset = parse_opset(text); });
  options.alias("-ov", "--opset_version");
  add_switch(options, "--enable_auto_update_opset", "Go higher if the model needs it (default)",
             save.raise_opset);
  add_switch(options, "--export_fp16_model", "Write float16", save.fp16);
  options.value(
      "--enable_optimization", "True|False", "Run the standard passes (default)",
      [&](const std::string& text) { save.optimize = parse_truth("--enable_optimization", text); });
  options.value("--optimize_tool", "NAME", "Has no effect: the graph needs no simplifier",
                [](const std::string&) {});
  add_edits_of_release_1(options, save.surgery);
  add_idle_flags(options);
}

}  // namespace pirkit::cli
