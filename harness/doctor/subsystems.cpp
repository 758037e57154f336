#include "doctor/subsystems.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <bitset>

#include "util/regex.h"

namespace fraglab::doctor {
namespace {

// Each starts with two plain letters. A host called nfs01 is none of them.
constexpr std::array kSpeakers = {
    R"(nfs(?:d?4?|v[234](?:\.\d)?)(?:_\w+)?)",
    R"(nfs[234]\d?[_a-z]+|nfs(?:dcld|dcltrack|idmap|dctl|-server|-mountd|root))",
    R"(__nfs\w+)",
    R"(pnfs\w*)",
    R"(lockd(?:_\w+)?)",
    R"(nlm[a-z_]\w*)",
    R"(nsm_\w+)",
    R"(statd)",
    R"(rpc(?:rdma|bind|sec_gss|b?_\w+|\.\w+|-srv/\w+)?)",
    R"(sunrpc)",
    R"(svc(?:rdma|_\w+)?)",
    R"(xprt\w*)",
    R"(xs_\w+)",
    R"(gss(?:proxy|_\w+))",
    R"(mount\.nfs4?)",
    R"(umount\.nfs4?)",
    R"(mountd)",
    R"(exportfs)",
    R"(sm-notify)",
    R"(ib(?:[0-9][\w.]*|[pso]\d[\w.]*|_\w+|acm))",
    R"(ipoib\w*)",
    R"(net ib[\w.]+)",
    R"(infiniband)",
    R"(mlx[45](?:_\w+)?)",
    R"(<mlx4_ib>)",
    R"(mthca\d*)",
    R"(hfi1\w*)",
    R"(qib\d*)",
    R"(rdma(?:_\w+| cma)?)",
    R"(rxe\d*)",
    R"(user_mad)",
    R"(opensmd?)",
};

size_t FirstTwo(std::string_view text) {
  return (text[0] & 0x1f) << 5 | (text[1] & 0x1f);
}

// Nearly every line is turned away by this.
bool MayBeOurs(std::string_view text) {
  static const std::bitset<1024> starts = [] {
    std::bitset<1024> all;
    for (const std::string_view speaker : kSpeakers) {
      all.set(FirstTwo(speaker));
    }
    return all;
  }();
  return text.size() >= 8 && (starts[FirstTwo(text)] || (text[6] == ' ' && text[7] == '['));
}

}  // namespace

bool IsOfASubsystem(std::string_view text, bool logged) {
  if (!MayBeOurs(text)) {
    return false;
  }
  // opensm's own log has no name in it.
  static const RE2 speaker(
      fmt::format(R"((?i)^(?:(?:{})[ :\[(]|\d{{6}} \[\w+\] 0x\w+ ->))", fmt::join(kSpeakers, "|")));
  static const RE2 said(R"(^\S+(?: \S*[\d_]\S*| \S+ ->)?: \S)");
  // The rows of ifconfig, mountstats and a list of modules.
  static const RE2 table(R"(^\S+\s+(?:flags=|Link encap|iostats version|bm0=)|^[a-z\d_ ()+OE]*$)");
  return PartialMatch(text, speaker) && (logged || PartialMatch(text, said)) &&
         (!PartialMatch(text, table) || text.find_first_of(":_") == std::string_view::npos);
}

bool IsOfADaemon(std::string_view text) {
  static const RE2 daemon(
      R"((?i)^(?:rpc\.(?:mountd|statd|nfsd|idmapd|gssd|svcgssd|rquotad|lockd)|rpcbind|mountd|statd)"
      R"(|sm-notify|exportfs|nfs(?:d|dcld|dcltrack|idmap|dctl|-server|-mountd)|gssproxy|opensmd?|ibacm)"
      R"(|u?mount(?:\[\d+\])?: u?mount\.nfs4?|u?mount\.nfs4?)(?:\[\d+\])?:)");
  return MayBeOurs(text) && PartialMatch(text, daemon);
}

std::string ShapeOf(std::string_view text) {
  static const RE2 number(R"(\b(?:0x)?[[:xdigit:]]*\d[[:xdigit:]]*\b|\d+)");
  std::string shape(text.substr(0, 120));
  RE2::GlobalReplace(&shape, number, "#");
  return shape;
}

}  // namespace fraglab::doctor
