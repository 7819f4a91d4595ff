"""Tests in JavaScript and TypeScript: Jest, Vitest, Mocha, Playwright and node:test."""
