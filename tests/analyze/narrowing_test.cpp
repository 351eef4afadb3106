// Filters, sorting, and what a table that is cut or narrow still shows.
#include <fmt/format.h>

#include <set>

#include "analyze/commands.h"
#include "analyze/show/short_names.h"

namespace ticktrail::test {
namespace {

using nlohmann::json;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

std::vector<std::string> names_in(const json& table) {
  std::vector<std::string> names;
  for (const json& entry : table) names.push_back(entry["name"]);
  return names;
}

TEST_F(Commands, AFilterChangesNoFigureOfWhatItKeeps) {
  const json whole = shell.report("bad.trail");
  shell.output_of("ticktrail convert bad.trail --task motor -o motor.trail");
  const json narrowed = shell.report("bad.trail --task motor");
  const json converted = shell.report("motor.trail");
  for (const json& part : {narrowed, converted}) {
    EXPECT_THAT(names_in(part["zones"]), ElementsAre("control_step", "filter"));
    EXPECT_EQ(row(part["zones"], "control_step"), row(whole["zones"], "control_step"));
    EXPECT_EQ(row(part["tasks"], "motor"), row(whole["tasks"], "motor"));
    EXPECT_EQ(part["cores"], whole["cores"]);
  }
  expect_fields(row(converted["tasks"], "ui"), R"({"load": null, "run_ns": null})");
  EXPECT_EQ(shell.report("bad.trail --task ui")["chains"], json::array());
  EXPECT_THAT(names_in(narrowed["tasks"]), ElementsAre("motor"));
  EXPECT_THAT(shell.output_of("ticktrail convert motor.trail --to text -o -"),
              AllOf(HasSubstr("(other tasks)"), Not(HasSubstr("logger"))));
  EXPECT_THAT(check("motor.trail", "zone.filter.max = '1s'").out, HasSubstr("FAIL trace complete"));
}

TEST_F(Commands, AFilterKeepsGapsAndWhoDidWhat) {
  Script script;
  script.catalog.task(script.task("b")).process = 7;
  script.run("a").begin("x").at(10).run("b").begin("y").at(20).begin("tick", SpanKind::kInterrupt);
  script.begin("in_handler").at(21).end("in_handler").end("tick", SpanKind::kInterrupt);
  script.at(25).run("a").at(30).end("x").run("b").at(40).end("y").at(50).run("a");
  saved(script.at(90).gap(3).run("a").at(100).run("b"));
  shell.output_of("ticktrail convert own.trail --kind zones -o zones.trail");
  const json zones = shell.report("zones.trail");
  expect_fields(zones, R"({"duration_ns": 100, "coverage": 0.6, "events": 4, "irqs": []})");
  expect_fields(row(zones["zones"], "x"), R"({"total_ns": 30, "self_ns": 30})");
  const json process = shell.report("own.trail --process 7 --kind zone");
  EXPECT_THAT(names_in(process["zones"]), ElementsAre("y"));
  EXPECT_FALSE(process.contains("tasks"));
}

TEST_F(Commands, AMistakeInAFilterNamesTheChoices) {
  for (const auto& [options, message] : {std::pair("--task moter", R"(the nearest are "motor")"),
                                         {"--process x", "names no process"},
                                         {"--kind zones,fish", "the kinds are"},
                                         {"--sort size", "max latency"}}) {
    const Outcome outcome = shell.run(std::string("ticktrail report bad.trail ") + options);
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, HasSubstr(message));
  }
}

TEST_F(Commands, ACutTableKeepsTheWorstOfEachColumn) {
  Script script;
  Nanos now = 0;
  for (int turn = 0; turn < 3000; ++turn) {
    const std::string name = fmt::format("zone{}", turn % 300);
    script.at(now).begin(name).at(now + 100).end(name);
    now += 100;
  }
  saved(script.begin("spike").at(now + 500).end("spike"));
  EXPECT_THAT(shell.output_of("ticktrail report own.trail"),
              AllOf(HasSubstr("spike"), HasSubstr("and 285 more")));
  EXPECT_THAT(shell.output_of("ticktrail report own.trail --html -"), HasSubstr(R"("text">spike)"));
  for (const std::string column : {"max", "P99", "max_ns", "name"}) {
    EXPECT_EQ(shell.report("own.trail --sort " + column)["zones"][0]["name"], "spike") << column;
  }
}

TEST_F(Commands, TheUsersMarksComeBeforeTheKernels) {
  Script script;
  for (int turn = 0; turn < 9; ++turn)
    script.add(Kind::kMark, script.catalog.intern_site("created"));
  saved(script.add(Kind::kMark, script.catalog.intern_site("armed", "src/main.c", 12)));
  expect_fields(shell.report("own.trail")["marks"][0],
                R"({"name": "armed", "source": "main.c:12"})");
}

TEST(ShortNames, KeepWhatTellsFunctionsApart) {
  const std::string tree = "std::_Rb_tree<int, std::pair<int const, int>, std::less<int> >";
  EXPECT_THAT(
      short_names({tree + "::lower_bound(int const&)",
                   "Node<int>* " + tree + "::create<char>(long, long, long, long)",
                   tree + "::operator<<(int)", tree + "::operator->() const", "short<int>()"},
                  40),
      ElementsAre("std::_Rb_tree<...>::lower_bound(...)", "std::_Rb_tree<...>::create<...>(...)",
                  "std::_Rb_tree<...>::operator<<(int)", "std::_Rb_tree<...>::operator->() const",
                  "short<int>()"));
  std::vector<std::string> names;
  for (const char* first : {"float", "double", "\u00e9t\u00e9"}) {
    for (const char* last : {"int", "int&", "long"}) {
      names.push_back(fmt::format("Filter<{}, {}>::apply({}, {})", tree, first, tree, last));
    }
  }
  const std::vector<std::string> shortened = short_names(names, 60);
  EXPECT_EQ(std::set(shortened.begin(), shortened.end()).size(), names.size());
  for (const std::string& name : shortened) EXPECT_LT(name.size(), 100) << name;
}

TEST_F(Commands, ALongLogLineIsNotShortenedAsANameIs) {
  const std::string line = std::string(100, '.') + " Current thread: 0x200007e0 (main)";
  Script script;
  script.run("main").add(Kind::kLog, script.catalog.intern_site("console")).batch.attach_text(line);
  save(script, shell.path("crash.trail"));
  EXPECT_THAT(shell.output_of("ticktrail report crash.trail"), testing::HasSubstr(line));
}

}  // namespace
}  // namespace ticktrail::test
