// The pages as Chromium understands them.

#include <nlohmann/json.hpp>

#include "tests/e2e/fraglab.h"

namespace fraglab {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

const std::string kMarkup = "\"'><img src=x onerror=alert(1)><script>{{x}}&amp;";
// As a browser writes such text out again.
const std::string kAsText = "\"'&gt;&lt;img src=x onerror=alert(1)&gt;&lt;script&gt;{{x}}&amp;amp;";

class Browser : public FraglabTest {
 protected:
  // The document that it has built.
  std::string Load(const std::string& page) const {
    Command chromium{
        {"timeout", "120", "chromium", "--headless", "--disable-gpu", "--disable-quic",
         "--no-first-run", "--disable-background-networking", "--disable-component-update",
         "--disable-sync", "--user-data-dir=" + (dir() / "profile").string(),
         "--virtual-time-budget=5000", "--dump-dom", "file://" + (dir() / page).string()}};
    if (::geteuid() == 0) {
      chromium.argv.emplace_back("--no-sandbox");
    }
    return Check(chromium);
  }

  // What a script returns in a copy of the page, on a screen as wide as a phone's.
  std::string OnAPhone(const std::string& page, const std::string& script,
                       const std::string& anchor = "") const {
    std::string html = ReadFile(dir() / page);
    html.replace(html.find("default-src 'none'"), 0, "script-src 'unsafe-inline'; ");
    Given("copy.html", html +
                           "<script>onload = () => setTimeout(() => parent.postMessage((() => {" +
                           script + "})(), '*'), 500)</script>");
    Given("phone.html",
          "<script>onmessage = e => document.body.textContent = '[' + e.data + ']'</script>"
          "<iframe width=360 height=700 src='copy.html" +
              anchor + "'></iframe>");
    const std::string dom = Load("phone.html");
    return dom.substr(std::min(dom.find("<body>"), dom.size()));
  }
};

auto HasNoMarkup() {
  return AllOf(Not(HasSubstr("<img")), Not(HasSubstr("<script")));
}

TEST_F(Browser, LogLinesInAReportStayText) {
  auto run = nlohmann::json::parse(ReadFile(FIXTURES "/run-format-1/run.json"));
  run["trials"][0]["oops"] = "oops </pre>" + kMarkup;
  run["trials"][0]["reproduce"] = "fraglab run " + kMarkup;
  run["trials"][0]["consoles"] = {"log " + kMarkup};
  run["suites"][0]["cases"][0]["log"] = "case " + kMarkup;
  Given("run/run.json", run.dump());
  Fraglab({"report", "run"});
  EXPECT_THAT(Load("run/report.html"),
              AllOf(HasSubstr("sparse-write: <b>fixed</b>"),
                    HasSubstr("oops &lt;/pre&gt;" + kAsText), HasSubstr("fraglab run " + kAsText),
                    HasSubstr("log " + kAsText), HasSubstr("case " + kAsText), HasNoMarkup()));
}

TEST_F(Browser, FileNamesStayText) {
  Fraglab({"write", kMarkup, "--size", "64K"});
  WriteFile(dir() / kMarkup, ReadFile(dir() / kMarkup).replace(4096, 4096, 4096, '\0'));
  for (const std::string command : {"scan", "verify"}) {
    EXPECT_EQ(Fraglab({command, kMarkup, "--html", "page.html"}).status, 1);
    EXPECT_THAT(Load("page.html"), AllOf(HasSubstr("fraglab " + command), HasSubstr(kAsText),
                                         HasSubstr("<td>4096</td>"), HasNoMarkup()));
  }
}

// Names each element that is cut off, and each option that is broken though it would fit a line.
const std::string kMisfits = R"(
  document.querySelectorAll('details').forEach(fold => fold.open = true);
  const width = document.documentElement.clientWidth;
  const misfit = e => e.getBoundingClientRect().right > width ||
      (e.clientWidth > 0 && e.scrollWidth > e.clientWidth + 1) ||
      (e.matches('.command span') && e.textContent.length < 25 && e.offsetHeight > 25);
  return 'misfits:' + [...document.querySelectorAll('body *:not(svg *)')].filter(misfit)
      .map(e => e.tagName + ' ' + e.textContent.slice(0, 30)).join('; ');)";

TEST_F(Browser, EveryPageFitsAPhone) {
  fs::create_directory(dir() / "nights");
  fs::copy(FIXTURES "/night-format-1", dir() / "nights/one", fs::copy_options::recursive);
  Fraglab({"report", "nights/one"});
  Fraglab({"history", "nights"});
  Given("log", std::string(99999, 'a') + std::string(8192, '\0') + "text\n");
  Fraglab({"scan", "log", "--html", "scan.html"});
  for (const char* page : {"nights/one/report.html", "nights/index.html", "scan.html"}) {
    EXPECT_THAT(OnAPhone(page, kMisfits), HasSubstr("[misfits:]")) << page;
  }
}

TEST_F(Browser, ALinkOpensTheFoldsAroundItsTarget) {
  Given("run/run.json", ReadFile(FIXTURES "/run-format-1/run.json"));
  Fraglab({"report", "run"});
  EXPECT_THAT(OnAPhone("run/report.html",
                       "const target = document.querySelector(':target');"
                       "return target.textContent + ' ' + !target.closest('details:not([open])')",
                       "#suite/append/stock/append.fallback"),
              testing::ContainsRegex("xfail append.fallback.* true]"));
}

}  // namespace
}  // namespace fraglab
