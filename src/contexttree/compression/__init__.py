"""Real bytes from an arithmetic coder driven by a mixture over the depths of a context tree."""
