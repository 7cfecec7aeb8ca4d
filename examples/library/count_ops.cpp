// Opens a model of any format, counts its ops, and exports it: count_ops MODEL OUTPUT.onnx

#include <iostream>
#include <map>
#include <span>

#include <pirkit/ir/walk.h>
#include <pirkit/model/model.h>
#include <pirkit/support/error.h>

int main(int count, char** words) {
  const std::span arguments(words, count);
  if (arguments.size() != 3) {
    std::cerr << "usage: count_ops MODEL OUTPUT\n";
    return 2;
  }
  try {
    const pirkit::Model model = pirkit::Model::load(arguments[1]);

    std::map<std::string_view, int> counts;
    pirkit::walk(model.program(), [&](const pirkit::Operation& op) { ++counts[op.name()]; });
    for (const auto& [name, times] : counts) {
      std::cout << times << ' ' << name << '\n';
    }

    model.save(arguments[2]);
  } catch (const pirkit::Error& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
