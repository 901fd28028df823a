from .canvas import save as save
from .studies import deviation as deviation
from .studies import errors as errors
from .studies import study as study
