// The cases of a scenario as one picture, if they are all the combinations of some settings.
#pragma once

#include "report/layout.h"
#include "verdict/tally.h"

namespace fraglab {

struct Grid {
  // Each heading is its keys' values, in their order.
  std::vector<std::string> row_keys;
  std::vector<std::string> column_keys;
  std::vector<std::string> rows;
  std::vector<std::string> columns;
  std::vector<std::vector<std::vector<Tally>>> cells;  // by row and column

  // What the rows, the columns and a cell's figures are.
  std::string Legend() const;
  Table AsTable() const;
};

// Nothing unless at least two keys vary.
std::optional<Grid> GridOf(const Run& run, const ScenarioResult& scenario);
// "5/5": failures of trials. With "?" if any proved nothing, or none ran.
std::string Score(const Tally& tally);

}  // namespace fraglab
