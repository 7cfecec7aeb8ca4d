#pragma once

// The places that a model is written to: files, memory, and nowhere.

#include "model/neighbours.h"
#include "model/sources.h"
#include "pirkit/model/model.h"
#include "pirkit/text.h"
#include "support/output_set.h"

namespace pirkit {

class FileDestination final : public Destination {
 public:
  /// Throws if `path` holds something other than a model.
  FileDestination(std::filesystem::path path, Format format, const SaveOptions& options);

  Sink& program() override { return files_.file(files_.main_path()); }
  Sink& external_data() override;
  std::string external_data_name() const override;

  /// Puts `tensors` in STEM.pdiparams, unless that would change another model. They must live until
  /// `commit`.
  void put_weights(const TensorList& tensors, const Neighbours& neighbours);
  bool has_weights_file() const;
  /// For a program that is written without the weights that it names. The save is refused unless it
  /// fits the STEM.pdiparams that is there, with which it would be loaded.
  void leave_weights(const Program& program, const std::vector<std::string>& names) const;

  /// Copies these files beside the program, where that changes no other model. They must live until
  /// `commit`.
  void put_configuration(const Configuration& configuration);

  SaveReport commit();

 private:
  std::filesystem::path external_data_path() const;
  void decide_on_external_data();
  void decide_on_configuration(std::vector<std::string>& notes);

  OutputSet files_;
  Format format_;
  std::function<void()> decide_on_weights_;
  std::span<const Configuration::File> configuration_;
  bool writes_external_data_ = false;
};

class MemoryDestination final : public Destination {
 public:
  /// Without `external_data`, a model that needs that is refused.
  MemoryDestination(std::string& program, std::string* external_data);

  Sink& program() override { return program_; }
  Sink& external_data() override;
  std::string external_data_name() const override { return {}; }

 private:
  StringSink program_;
  std::optional<StringSink> external_data_;
};

class NullDestination : public Destination, private Sink {
 public:
  Sink& program() override { return *this; }
  Sink& external_data() override { return *this; }
  std::string external_data_name() const override { return "data"; }
  bool discards() const override { return true; }

 private:
  void write(Bytes /*bytes*/) override {}
};

/// Keeps only the text form of the lowered program.
class TextDestination final : public NullDestination {
 public:
  void show(Program& lowered) override { text_ = to_text(lowered); }
  std::string take() && { return std::move(text_); }

 private:
  std::string text_;
};

}  // namespace pirkit
