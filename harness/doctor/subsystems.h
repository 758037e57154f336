// Lines that doctor ought to understand, whether or not it has a rule for them.
#pragma once

#include <string>
#include <string_view>

namespace fraglab::doctor {

// Whether it starts with the name of a part of NFS, RPC or InfiniBand, or of one of their daemons.
// Prose may start so too, so unless the line is `logged` a colon must follow.
bool IsOfASubsystem(std::string_view text, bool logged = false);

// For a program's line in syslog: whether it is one of NFS's or InfiniBand's, and not only named
// so.
bool IsOfADaemon(std::string_view text);

// The message less its numbers and addresses, which is the same for all of a kind.
std::string ShapeOf(std::string_view text);

}  // namespace fraglab::doctor
