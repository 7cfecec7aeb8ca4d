#pragma once

// A large model is drawn on several sheets. The first shows all of it, with its layers folded into
// one box each. Each fold has a sheet of its own.

#include "model/view/diagram.h"

namespace pirkit::view {

/// An index into a list of sheets.
using SheetId = std::size_t;

struct Fold {
  std::string title;
  std::string place;  ///< The layers around it that this sheet has unfolded.
  Span span;
  SheetId sheet = 0;
};

struct Sheet {
  std::string title;
  SheetId parent = 0;
  Span span;
  std::vector<Fold> folds;  ///< In the order of their boxes.
};

Sheet whole_sheet(const Diagram& diagram);
std::vector<Sheet> folded_sheets(const Diagram& diagram);

}  // namespace pirkit::view
