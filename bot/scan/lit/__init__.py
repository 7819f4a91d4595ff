"""LLVM's lit: directives in test files, and gates in configuration files."""
