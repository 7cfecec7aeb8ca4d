#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

namespace pirkit {

namespace yaml {
struct Node;
}

/// The YAML files that Paddle's toolkits put beside a model. They say how its input is prepared,
/// and what its outputs mean.
class Configuration {
 public:
  struct File {
    std::string name;  ///< Such as "inference.yml".
    std::string bytes;
  };

  /// One step of the pre-processing, as the toolkit names it.
  struct Step {
    std::string name;
    std::string arguments;       ///< For a person to read.
    std::string arguments_json;  ///< An object, or null. Every scalar is a string.
  };

  Configuration() = default;
  /// A file that does not parse stays in `files`, but no facts are taken from it.
  explicit Configuration(std::vector<File> files);

  /// The configuration in the folder of `model`, if it describes it. `model` may be of any format.
  static Configuration beside(const std::filesystem::path& model);

  const std::vector<File>& files() const { return files_; }
  /// A line for each file that does not parse.
  const std::vector<std::string>& faults() const { return faults_; }

  // Each is empty if no file says it.
  std::string model_name() const;
  std::vector<Step> preprocessing() const;
  std::vector<std::string> labels() const;
  /// The dictionary of a text recogniser. It serves as its labels too.
  std::vector<std::string> characters() const;
  /// Whether the pre-processing starts from an image whose first channel is blue.
  bool starts_from_bgr() const;

 private:
  const yaml::Node& first_of(const std::vector<std::vector<std::string_view>>& paths) const;

  std::vector<File> files_;
  std::vector<std::string> faults_;
  std::vector<std::shared_ptr<const yaml::Node>> documents_;
};

}  // namespace pirkit
