// The values that suite.html.mustache shows.
#pragma once

#include "report/page.h"
#include "result/run.h"

namespace fraglab {

page::Data SuiteView(const Suite& suite);

}  // namespace fraglab
