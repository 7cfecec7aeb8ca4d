#pragma once

#include <cstdint>
#include <memory>
#include <random>
#include <string>
#include <vector>

#include "pirkit/ir/builder.h"

namespace pirkit {

/// Draws programs of made-up ops that have every kind of type, attribute, region and argument.
class RandomProgram {
 public:
  RandomProgram(Context& context, std::uint64_t seed) : context_(context), engine_(seed) {}

  std::unique_ptr<Program> program();
  Type type(int depth = 0);
  Attribute attribute(int depth = 0);

  /// From 0 up to and without `limit`.
  std::size_t below(std::size_t limit) { return engine_() % limit; }

  template <class Items>
  auto one_of(const Items& items) {
    return *std::next(std::begin(items), static_cast<std::ptrdiff_t>(below(std::size(items))));
  }
  template <class T>
  T one_of(std::initializer_list<T> items) {
    return items.begin()[below(items.size())];
  }

 private:
  template <class Draw>
  auto some(std::size_t most, Draw draw) {
    std::vector<std::invoke_result_t<Draw>> items;
    for (std::size_t count = below(most + 1); count > 0; --count) {
      items.push_back(draw());
    }
    return items;
  }

  std::int64_t integer();
  Ints integers();
  template <class Float>
  Float finite();
  template <class Float>
  Float real();
  std::string text();
  DType element();
  Layout layout();
  TensorType plain_tensor();
  TensorType tensor();
  ProcessMesh mesh();
  TensorDist tensor_dist();
  Scalar scalar();

  void fill(Block& block, std::vector<Value*> visible, int depth);
  Operation& parameter(Builder& builder);
  Operation& op(Block& block, const std::vector<Value*>& visible, int depth);

  Context& context_;
  std::mt19937_64 engine_;
  std::int32_t serial_ = 0;
};

/// The first thing in which two programs are not the same, but for the names of values and the
/// order of attributes; empty if there is none. It shares no code with `diff`.
std::string first_mismatch(const Program& a, const Program& b);

}  // namespace pirkit
