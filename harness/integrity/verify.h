#pragma once

#include <vector>

#include "integrity/history.h"
#include "integrity/reader.h"

namespace fraglab {

// Gives `sink` every range that is not as `history` says, with neighbours of one kind and fate
// merged. Bytes past the planned size are damage too. A null `reader` is an absent file.
// Returns how many planned bytes lie past the end of the file and were never known to be written.
uint64_t Verify(Reader* reader, const History& history, const DamageSink& sink);

// The same as a list. Throws if `path` exists and is no regular file or cannot be read.
std::vector<Damage> VerifyPattern(const fs::path& path, const History& history,
                                  Reader::View view = Reader::View::kStored);

}  // namespace fraglab
