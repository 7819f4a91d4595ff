"""The gtest scanner."""
