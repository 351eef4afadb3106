#pragma once

#include <string>

namespace ticktrail {

/// One line of what `doctor` says.
struct Verdict {
  bool healthy = true;
  std::string finding;
  std::string advice;
  /// False if the evidence shows neither health nor a problem.
  bool is_known = true;
};

}  // namespace ticktrail
