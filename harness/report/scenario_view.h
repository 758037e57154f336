// The values that scenario.html.mustache shows.
#pragma once

#include "report/links.h"

namespace fraglab {

page::Data ScenarioView(const Run& run, const ScenarioResult& scenario, const Links& links);

}  // namespace fraglab
