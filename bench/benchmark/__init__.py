"""Times tosa2c's generated code against other runtimes. docs/speed.md describes the method."""
