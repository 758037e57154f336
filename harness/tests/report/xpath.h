// The HTML pages are well-formed XML too, so that tests can query them.
#pragma once

#include <gmock/gmock.h>
#include <pugixml.hpp>

#include "result/json.h"
#include "tests/verdict/runs.h"

namespace fraglab {

inline Run Example() {
  Run run = LoadRun(FIXTURES "/run-format-1");
  Judge(run);
  return run;
}

inline std::string Query(const std::string& xml, const std::string& xpath) {
  pugi::xml_document document;
  const pugi::xml_parse_result parsed =
      document.load_string(xml.c_str(), pugi::parse_default | pugi::parse_ws_pcdata);
  EXPECT_TRUE(parsed) << parsed.description();
  return pugi::xpath_query(xpath.c_str()).evaluate_string(document);
}

}  // namespace fraglab
