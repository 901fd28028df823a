"""Context tree sources: learn how much of the past matters in a sequence of symbols."""

import lazy_loader

# The public names are listed in __init__.pyi and load on first use, which keeps the command quick.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
