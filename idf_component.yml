version: "0.1.0"
description: A tracing profiler for embedded systems
license: MIT
dependencies:
  idf: ">=5.3"
