#include "doctor/wait.h"

#include <fstream>
#include <thread>

#include "util/interrupt.h"

namespace fraglab::doctor {

bool WaitForLink(const fs::path& root, const std::string& name, Seconds limit) {
  Require(!name.empty() && name.size() < 16 && name.find('/') == std::string::npos,
          "'" + name + "' is not the name of a link");
  const fs::path carrier = root / "sys/class/net" / name / "carrier";
  for (const Stopwatch waited; std::ifstream(carrier).get() != '1';
       std::this_thread::sleep_for(Seconds(0.1))) {
    ThrowIfInterrupted();
    if (waited.Elapsed() >= limit) {
      return false;
    }
  }
  return true;
}

}  // namespace fraglab::doctor
