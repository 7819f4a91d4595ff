"""The consoles of JavaScript's runners. Their trees need every line, with its indentation."""
