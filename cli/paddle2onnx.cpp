#include "paddle2onnx.h"

#include "option_values.h"
#include "support/format.h"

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
                  if (!file.empty()) request.load.weights = request.source / file;
                });
  options.value("--model_filename", "FILE", "The program file in that folder (-mf)",
                [&](const std::string& file) { request.source /= file; });
  options.path("-s,--save_file", "The ONNX file to write", request.other);
  options.alias("-mf", "--model_filename");
  options.alias("-pf", "--params_filename");
}

/// Paddle2ONNX's own names for a runtime that has no profile get the default export.
std::string target_for_backend(const std::string& backend) {
  return backend == "onnxruntime" || backend == "tensorrt" || backend == "others" ? "onnx"
                                                                                  : backend;
}

/// Scripts pass these, and pirkit has no use for them.
void add_idle_flags(Options& options) {
  for (const char* flag : {"--enable_onnx_checker", "--enable_dist_prim_all", "--enable_verbose",
                           "--enable_dev_version", "--external_filename"}) {
    options.value(flag, "VALUE", "Has no effect", [](const std::string&) {});
  }
}

}  // namespace

void declare_paddle2onnx(Options& options, Request& request) {
  SaveOptions& save = request.save;
  save.format = Format::Onnx;
  save.raise_opset = true;
  options.value("--deploy_backend", "NAME",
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
  add_idle_flags(options);
}

}  // namespace pirkit::cli
