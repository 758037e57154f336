#include "hosttools/declare.h"

#include <random>

#include "hosttools/commands.h"
#include "util/interrupt.h"
#include "util/text.h"

namespace fraglab {
namespace {

CLI::Option* AddSize(CLI::App& command, const std::string& name, auto& value,
                     const std::string& help) {
  const auto parse = [&value, name](const std::string& text) {
    try {
      value = ParseSize(text);
    } catch (const Error& error) {
      throw CLI::ValidationError(name, error.what());
    }
  };
  return command.add_option_function<std::string>(name, parse, help)->type_name("SIZE");
}

CLI::Option* AddNumber(CLI::App& command, const std::string& name, uint64_t& value,
                       const std::string& help) {
  return command.add_option(name, value, help)
      ->type_name("N")
      ->check(CLI::NonNegativeNumber.description(""));
}

template <typename Enum>
void AddChoice(CLI::App& command, const std::string& name, Enum& value,
               const std::vector<std::string>& words, const std::string& help) {
  const auto choose = [&value, words](const std::string& word) {
    value = static_cast<Enum>(std::ranges::find(words, word) - words.begin());
  };
  command.add_option_function<std::string>(name, choose, help)->check(CLI::IsMember(words));
}

void AddHtml(CLI::App& command, FileOutput& output) {
  command.add_option("--html", output.html, "Also write the result as a page")->type_name("FILE");
}

void AddWriteOptions(CLI::App& command, WriteCommandOptions& options) {
  WritePlan& plan = options.plan;
  plan.file = {.seed = std::random_device()(), .size = 64 << 20};
  command.add_option("file", options.file, "The file to create")->required();
  AddSize(command, "--size", plan.file.size, "Of the file, aligned or not (default: 64M)");
  AddNumber(command, "--seed", plan.file.seed, "Decides the content (default: random)");
  AddSize(command, "--chunk", plan.chunk, "Of each write (default: 64K)");
  AddChoice(command, "--order", plan.order, {"sequential", "random", "append"},
            "Of the chunks; append takes one writer, no holes and no mmap");
  AddChoice(command, "--io", plan.io, {"buffered", "mmap", "direct"},
            "How they are written; direct needs a chunk of whole 4K");
  AddNumber(command, "--generations", plan.generations,
            "Write the whole file this often, up to 65536");
  AddNumber(command, "--writers", plan.writers,
            "Up to 256 threads, each with a descriptor of its own");
  AddNumber(command, "--sync-every", plan.sync_every, "Call fsync after so many chunks");
  command.add_flag("--holes", plan.holes, "Leave about one chunk in four unwritten");
  command.add_flag("--truncate", plan.truncate, "Empty the file before each generation");
  command.add_flag("!--no-fsync", plan.fsync, "Close without fsync");
  command.add_flag("--careful", plan.careful, "Stop at the first error, instead of going on");
  command
      .add_option("--journal", options.journal,
                  "Record what each call returned; keep it off the mount under test")
      ->type_name("FILE");
  command.add_flag("--force", options.force, "Overwrite files that fraglab did not write");
}

void AddVerifyOptions(CLI::App& command, VerifyOptions& options) {
  command.add_option("file", options.files, "Files that `fraglab write` made")->required();
  CLI::Option* journal =
      command
          .add_option("--journal", options.journal, "The writer's; tells which losses were silent")
          ->type_name("FILE");
  FileSpec& file = options.file.emplace();
  CLI::Option* seed = AddNumber(command, "--seed", file.seed, "For a file with no block left");
  AddSize(command, "--size", file.size, "With --seed")->needs(seed);
  seed->needs("--size")->excludes(journal);
  command.callback([&options, seed] {
    if (seed->empty()) {
      options.file.reset();
    }
  });
  command.add_flag("--uncached")->description("Bypass the page cache, as is the default");
  AddHtml(command, options.output);
}

void AddScanOptions(CLI::App& command, ScanOptions& options) {
  command.add_option("path", options.paths, "Files, and directories to walk")->required();
  AddSize(command, "--min", options.least,
          "The shortest run to list (default: every suspect, and other runs from 4K)");
  command.add_option("--against", options.against, "A good copy of the file or directory")
      ->type_name("COPY");
  AddHtml(command, options.output);
}

void AddDoctorOptions(CLI::App& command, DoctorOptions& options) {
  command.add_option(
      "file", options.files,
      "Logs, tables or a bundle; - is stdin (default: stdin if it is piped, or else this host)");
  command.add_option("--root", options.root, "Another host's files, or a bundle")
      ->type_name("DIR|FILE");
  command
      .add_option("--interval", options.interval, "Sample twice, and judge rates and not totals")
      ->type_name("TIME");
  command.add_option("--scenario", options.scenario, "Also write a scenario that mirrors the host")
      ->type_name("FILE");
  command.add_option("--collect", options.collect, "Only write a bundle, to be examined elsewhere")
      ->type_name("FILE")
      ->excludes("file", "--interval", "--scenario");
  command.add_option("--wait", options.wait, "Only wait until this link is usable")
      ->type_name("LINK")
      ->excludes("file", "--interval", "--scenario", "--collect");
  command.add_option("--timeout", options.timeout, "The longest wait")
      ->type_name("TIME")
      ->needs("--wait")
      ->capture_default_str();
}

}  // namespace

void AddHostTools(Program& program) {
  program.Add("write", "Write a file of self-describing blocks, on any mount", AddWriteOptions,
              [](const WriteCommandOptions& options, bool json) {
                ContinueInChild();
                return WriteCommand(options, json);
              });
  program.Add("verify", "Find the exact damage in files that `write` made", AddVerifyOptions,
              [&program](VerifyOptions& options, bool json) {
                options.output.json = json;
                options.output.command = program.command_line();
                ContinueInChild();
                return VerifyCommand(options);
              });
  program.Add("scan", "Find holes and zero runs that look like lost writes, in any files",
              AddScanOptions, [&program](ScanOptions& options, bool json) {
                options.output.json = json;
                options.output.command = program.command_line();
                ContinueInChild();
                return ScanCommand(options);
              });
  program.Add("doctor", "Is this host, or the one that these logs are from, exposed or unwell?",
              AddDoctorOptions, [](DoctorOptions& options, bool json) {
                options.json = json;
                return DoctorCommand(options);
              });
}

}  // namespace fraglab
