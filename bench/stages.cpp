// Times each stage of a conversion in process: bench_stages MODEL.json MODEL.pdmodel OUTPUT.json
// No stage touches the weights. "load" and "translate" keep one context from run to run, as Paddle
// does, so its records are indexed and its types interned; the "first" ones start from nothing.
// The heap is set up as the command's is.

#include <cstdio>

#include <benchmark/benchmark.h>

#include "pirkit/model/model.h"
#include "pirkit/ops/registry.h"
#include "pirkit/passes/pipeline.h"
#include "support/os/process.h"

namespace pirkit {
namespace {

namespace fs = std::filesystem;

Model load_program(const fs::path& path) {
  return Model::load(path, {.program_only = true});
}

void time_records(benchmark::State& state) {
  while (state.KeepRunning()) {
    Context context;
    benchmark::DoNotOptimize(OpRegistry::of(context).find("pd_op.conv2d"));
  }
}

void time_first_load(benchmark::State& state, const fs::path& path) {
  while (state.KeepRunning()) {
    benchmark::DoNotOptimize(load_program(path));
  }
}

void time_load(benchmark::State& state, const fs::path& path) {
  const auto context = std::make_shared<Context>();
  while (state.KeepRunning()) {
    benchmark::DoNotOptimize(Model::load(path, {.program_only = true}, context));
  }
}

void time_after_load(benchmark::State& state, const fs::path& path,
                     FunctionRef<void(Model&)> stage) {
  std::optional<Model> model;
  while (state.KeepRunning()) {
    state.PauseTiming();
    model.reset();
    model = load_program(path);
    state.ResumeTiming();
    stage(*model);
  }
}

void time_save(benchmark::State& state, const fs::path& path, const fs::path& output) {
  time_after_load(state, path, [&](Model& model) {
    std::move(model).save(output, {.program_only = true});
    fs::remove(output);
  });
}

void time_optimize(benchmark::State& state, const fs::path& path) {
  time_after_load(state, path, [](Model& model) { optimize(model.program()); });
}

}  // namespace
}  // namespace pirkit

int main(int count, char** words) {
  pirkit::os::prepare_heap();
  benchmark::Initialize(&count, words);
  if (count != 4) {
    std::fputs("usage: bench_stages MODEL.json MODEL.pdmodel OUTPUT.json\n", stderr);
    return 2;
  }
  benchmark::RegisterBenchmark("records", pirkit::time_records);
  benchmark::RegisterBenchmark("load", pirkit::time_load, words[1]);
  benchmark::RegisterBenchmark("translate", pirkit::time_load, words[2]);
  benchmark::RegisterBenchmark("first load", pirkit::time_first_load, words[1]);
  benchmark::RegisterBenchmark("first translate", pirkit::time_first_load, words[2]);
  benchmark::RegisterBenchmark("save", pirkit::time_save, words[1], words[3]);
  benchmark::RegisterBenchmark("optimize", pirkit::time_optimize, words[1]);
  benchmark::RunSpecifiedBenchmarks();
}
