"""Tests in Java: JUnit 3, 4 and 5, and TestNG."""
