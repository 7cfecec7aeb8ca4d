// Where PaddleX, PaddleOCR, PaddleClas, PaddleDetection and PaddleSeg each write the same facts.

#include "pirkit/model/configuration.h"

#include <algorithm>

#include "formats/yaml/yaml.h"
#include "support/format.h"

namespace pirkit {
namespace {

using yaml::Node;

std::vector<std::string> texts_of(const Node& list) {
  std::vector<std::string> texts;
  for (const auto& item : list.values) {
    texts.push_back(item->text);
  }
  return texts;
}

/// A step is `{NAME: ARGUMENTS}`, or its arguments with the name under `type`.
Configuration::Step step_of(const Node& item) {
  std::string name = item["type"].text;
  Node arguments = {.kind = Node::Kind::Mapping};
  if (name.empty() && item.keys.size() == 1) {
    name = item.keys.front()->text;
    arguments = *item.values.front();
  } else {
    for (std::size_t i = 0; i < item.keys.size(); ++i) {
      if (item.keys[i]->text == "type") continue;
      arguments.keys.push_back(item.keys[i]);
      arguments.values.push_back(item.values[i]);
    }
  }
  return {.name = name.empty() ? item.text : name,
          .arguments = arguments.values.empty() ? "" : yaml::to_flow_text(arguments),
          .arguments_json = yaml::to_json(arguments)};
}

}  // namespace

Configuration::Configuration(std::vector<File> files) : files_(std::move(files)) {
  for (const File& file : files_) {
    try {
      documents_.push_back(yaml::parse(file.bytes));
    } catch (const Error& error) {
      rethrow_if_internal(error);
      faults_.push_back(
          strformat("{} is kept as it is, but not read: {}", file.name, error.what()));
    }
  }
}

const Node& Configuration::first_of(const std::vector<std::vector<std::string_view>>& paths) const {
  static const Node kAbsent;
  for (const std::shared_ptr<const Node>& document : documents_) {
    for (const std::vector<std::string_view>& path : paths) {
      const Node* node = document.get();
      for (const std::string_view key : path) {
        node = &(*node)[key];
      }
      if (node->kind != Node::Kind::Null) return *node;
    }
  }
  return kAbsent;
}

std::string Configuration::model_name() const {
  return first_of({{"Global", "model_name"}, {"arch"}, {"Model"}}).text;
}

std::vector<Configuration::Step> Configuration::preprocessing() const {
  const Node& list = first_of(
      {{"PreProcess", "transform_ops"}, {"Preprocess"}, {"Deploy", "transforms"}, {"Transforms"}});
  std::vector<Step> steps;
  for (const auto& item : list.values) {
    steps.push_back(step_of(*item));
  }
  return steps;
}

std::vector<std::string> Configuration::characters() const {
  return texts_of(first_of({{"PostProcess", "character_dict"}}));
}

std::vector<std::string> Configuration::labels() const {
  const Node& list = first_of({{"label_list"},
                               {"PostProcess", "Topk", "label_list"},
                               {"PostProcess", "MultiLabelThreshOutput", "label_list"},
                               {"_Attributes", "labels"}});
  return list.values.empty() ? characters() : texts_of(list);
}

bool Configuration::starts_from_bgr() const {
  const auto decodes_as_bgr = [](const std::shared_ptr<const Node>& step) {
    return (*step)["DecodeImage"]["img_mode"].text == "BGR";
  };
  return first_of({{"TransformsMode"}}).text == "BGR" ||
         std::ranges::any_of(first_of({{"PreProcess", "transform_ops"}}).values, decodes_as_bgr);
}

}  // namespace pirkit
