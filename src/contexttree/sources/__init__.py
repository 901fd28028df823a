"""Sources and fitted models, and what can be asked of them."""
