#include "result/json.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <utility>

#include "result/encode.h"
#include "util/text.h"

namespace fraglab {
namespace {

using Json = nlohmann::ordered_json;

constexpr int kFormat = 1;

void Expect(bool holds, const std::string& where, const char* what) {
  if (!holds) {
    throw BadInput(fmt::format("{} must be {}", where, what));
  }
}

// `where` is the value's path, as jq writes it.
template <typename T>
void Decode(const Json& json, const std::string& where, T& value) {
  if constexpr (std::same_as<T, std::string>) {
    Expect(json.is_string(), where, "a string");
  } else if constexpr (std::same_as<T, bool>) {
    Expect(json.is_boolean(), where, "true or false");
  } else if constexpr (std::is_integral_v<T>) {
    Expect(json.is_number_unsigned()
               ? std::in_range<T>(json.get<uint64_t>())
               : json.is_number_integer() && std::in_range<T>(json.get<int64_t>()),
           where, std::is_signed_v<T> ? "a whole number in range" : "a whole number, 0 or more");
  } else if constexpr (std::is_floating_point_v<T>) {
    Expect(json.is_number(), where, "a number");
  } else if constexpr (std::is_enum_v<T>) {
    Expect(json.is_string(), where, "a string");
    try {
      value = Parse<T>(json.get<std::string>());
    } catch (const Error& error) {
      throw BadInput(where + ": " + error.what());
    }
  } else if constexpr (Optional<T>) {
    Decode(json, where, value.emplace());
  } else if constexpr (List<T>) {
    Expect(json.is_array(), where, "an array");
    value.resize(json.size());
    for (size_t i = 0; i < json.size(); ++i) {
      Decode(json[i], fmt::format("{}[{}]", where, i), value[i]);
    }
  } else if constexpr (Map<T>) {
    Expect(json.is_object(), where, "an object");
    for (auto item = json.begin(); item != json.end(); ++item) {
      Decode(*item, where + "." + item.key(), value[item.key()]);
    }
  } else {
    Expect(json.is_object(), where, "an object");
    ForEachField(value, [&](const char* key, auto& field) {
      if (const auto found = json.find(key); found != json.end() && !found->is_null()) {
        Decode(*found, where + "." + key, field);
      }
    });
  }
  if constexpr (Scalar<T>) {
    json.get_to(value);
  }
}

template <typename Record>
Record DecodeFile(const Json& json) {
  if (!json.contains("format")) {
    throw BadInput("this is no fraglab run: it has no \"format\" key");
  }
  uint64_t format = 0;
  Decode(json["format"], ".format", format);
  Expect(format > 0, ".format", "1 or more");
  if (format > kFormat) {
    throw BadInput(fmt::format("format {} needs a newer fraglab; this one reads up to format {}",
                               format, kFormat));
  }
  Record record;
  Decode(json, "", record);
  return record;
}

template <typename Record>
Record Load(const fs::path& path) {
  const std::string text = ReadFile(path, ExitCode::kBadInput);
  try {
    return DecodeFile<Record>(Json::parse(text));
  } catch (const Json::exception& error) {
    throw BadInput(Printable(fmt::format("{} is not valid JSON: {}", path.string(), error.what())));
  } catch (const Error& error) {
    throw BadInput(Printable(fmt::format("{}: {}", path.string(), error.what())));
  }
}

std::string Dump(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

}  // namespace

// A trial at a time, as a tree of all of them takes many times the memory of their text.
std::string ToJson(const Run& run) {
  Json head = {{"format", kFormat}};
  ForEachField(run, [&]<typename T>(const char* key, const T& field) {
    if constexpr (!std::same_as<T, std::vector<Trial>>) {
      head[key] = Encode(field);
    }
  });
  std::string text = Dump(head, 2);
  text.replace(text.rfind('\n'), std::string::npos, ",\n  \"trials\": [");
  for (const Trial& trial : run.trials) {
    text.append(&trial == run.trials.data() ? "\n    " : ",\n    ").append(Dump(Encode(trial), -1));
  }
  return text + "\n  ]\n}\n";
}

std::string TrialJson(const Trial& trial) {
  Json json = {{"format", kFormat}};
  json.update(Encode(trial));
  return Dump(json, 2) + "\n";
}

Run LoadRun(const fs::path& run_folder) {
  Run run = Load<Run>(run_folder / "run.json");
  // Where no variant has a role, their names and commits stand for them.
  if (std::ranges::count(run.variants, VariantRole::kControl, &VariantResult::role) ==
      std::ssize(run.variants)) {
    for (VariantResult& variant : run.variants) {
      variant.role = variant.name == "stock"     ? VariantRole::kBaseline
                     : variant.name == "patched" ? VariantRole::kCandidate
                                                 : VariantRole::kControl;
      variant.may_be_fixed = !variant.commit.empty();
    }
  }
  // Where the rig series is not counted, it is known by its names.
  for (VariantResult& variant : run.variants) {
    for (uint64_t count = 0; !variant.rig_patches; ++count) {
      if (count == variant.patches.size() ||
          !variant.patches[count].starts_with(fmt::format("{:04}-RDMA-rxe-", count + 1))) {
        variant.rig_patches = count;
      }
    }
  }
  return run;
}

Trial LoadTrial(const fs::path& file) {
  return Load<Trial>(file);
}

}  // namespace fraglab
