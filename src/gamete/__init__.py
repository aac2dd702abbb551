"""Genetic algorithms and evolution strategies. The usual import is `import gamete as gm`."""

import lazy_loader

# Numba takes a second to load, so each name of __init__.pyi is imported when it is first used.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
__version__ = "0.2.0"
