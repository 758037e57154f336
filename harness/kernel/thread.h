// Which mails are the series, and in which order. Covers and replies are left out. What is
// incomplete or ambiguous is BadInput that names `source`.
#pragma once

#include "kernel/mailbox.h"

namespace fraglab {

// Mail arrives in any order, so "[PATCH n/N]" decides.
Series SeriesOfThread(const std::vector<Mail>& mails, const fs::path& source);
// The order of the files decides, as with `git am *.patch`.
Series SeriesOfFiles(const std::vector<fs::path>& files, const fs::path& source);

}  // namespace fraglab
