"""The command line: parse, call the public API, print. Heavy imports wait until a command runs."""
