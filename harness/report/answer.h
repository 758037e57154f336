// What a run shows, for a reader who knows nothing of fraglab. Every report opens or ends with it.
#pragma once

#include "result/anchors.h"

namespace fraglab {

using Sentence = std::vector<Mention>;

struct Answer {
  std::string headline;
  std::vector<Sentence> results;  // the gravest first
  std::string compared;           // the kernels
  std::string certainty;
  Sentence first_look;  // empty if nothing failed
};

Answer AnswerOf(const Run& run);
std::string Plain(const Sentence& sentence);

}  // namespace fraglab
