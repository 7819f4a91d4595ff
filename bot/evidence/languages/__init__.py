"""For Go, JavaScript, Java and Rust: the names that runners print for a test, and how to run one."""
