#pragma once

#include "doctor/diagnosis.h"

namespace fraglab {

// For a terminal.
std::string DiagnosisText(const doctor::Host& host, const doctor::Diagnosis& diagnosis);

}  // namespace fraglab
