#pragma once

#include <nlohmann/json.hpp>

#include <functional>
#include <stop_token>

namespace fraglab {

// One request of the host's, while it is being worked on. Its handler returns the reply.
struct Job {
  nlohmann::json request;
  std::stop_token stop;  // the host has cancelled it
  // Sends an event at once.
  std::function<void(const nlohmann::json&)> emit;
  // Adds to what goes out as {"text"} within a tenth of a second, and before the reply.
  std::function<void(std::string_view)> stream;

  const nlohmann::json& operator[](const char* key) const { return request.at(key); }
};

}  // namespace fraglab
