// A judged run in each report format.
#pragma once

#include <string>

#include "result/run.h"

namespace fraglab {

std::string ToJunit(const Run& run);
std::string ToKtap(const Run& run);
std::string ToHtml(const Run& run);
// KCIDB's schema 5.3. `origin` is the submitter's name there.
std::string ToKcidb(const Run& run, const std::string& origin);
// At most 72 columns.
std::string ToMail(const Run& run);

}  // namespace fraglab
