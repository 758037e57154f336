#include "result/names.h"

#include <fmt/format.h>

#include <algorithm>

#include "util/error.h"
#include "util/text.h"

namespace fraglab {

size_t IndexOfName(std::string_view word, std::span<const char* const> names) {
  const auto found = std::find(names.begin(), names.end(), word);
  if (found == names.end()) {
    throw BadInput(fmt::format("unknown word '{}'{}", Printable(word),
                               DidYouMean(word, {names.begin(), names.end()})));
  }
  return found - names.begin();
}

}  // namespace fraglab
