"""Test results as people bring them: descriptions, logs and JUnit XML."""
