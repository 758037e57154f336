#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace fraglab {

// Cuts a text that holds several commits' diffs into parts that are to be applied in turn. Given
// all at once, `git apply` takes them for one commit: a file that one of them changes and the next
// deletes or renames would stay. The diff of a single commit is not cut. Throws BadInput
// for a diff that `patch` would apply and git pass over.
std::vector<std::string_view> StepsOf(std::string_view patch, const std::string& name);

}  // namespace fraglab
