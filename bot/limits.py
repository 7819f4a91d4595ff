"""How much we read. Past a limit the file is listed as not analysed and the rest goes on."""

MIB = 1024 * 1024

SOURCE_BYTES = 4 * MIB
# tree-sitter crashes the process at 512 levels of indentation.
NESTING_LEVELS = 100
# CPU time for one file. The largest that we accept takes about 1.5 s.
PARSE_SECONDS = 5
# GitHub lists no more files of a pull request than this.
PULL_REQUEST_FILES = 3000
# On each side of a review. Inheritance lets a small file hold any number, and each gets its rows.
REVIEW_TESTS = 50_000
# Test files that are read to find the users of a changed helper. The API serves 250 with one request.
SEARCHED_FILES = 5000
# Python tests of the whole tree, among which a new version may outdate some skips. They get no rows.
SEARCHED_TESTS = 500_000
# Files that are read to join exclusions and tests, in either direction.
EXCLUDED_FILES = 1000
# Test files that are searched for a use of what looks like a lost test, nearest first.
NEARBY_FILES = 250
# GitHub sends no larger event.
WEBHOOK_BYTES = 25 * MIB
LOG_BYTES = 256 * MIB
CONFIG_BYTES = 64 * 1024
