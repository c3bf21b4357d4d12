"""One package for each recognition method. No code outside this folder imports one by name."""
