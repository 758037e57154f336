// Facts from several files, put together.
#pragma once

#include "doctor/host.h"

namespace fraglab::doctor {

// Whether the two cannot be of one host at one time.
bool Contradict(const Host& one, const Host& other);
// Of two samples of a counter or of the free lists, the worse holds.
void Merge(const Host& from, Host& into);

}  // namespace fraglab::doctor
