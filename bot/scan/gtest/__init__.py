"""GoogleTest: `DISABLED_` names and `GTEST_SKIP()`."""
