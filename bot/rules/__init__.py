"""One module for each rule; `catalogue` lists them."""
