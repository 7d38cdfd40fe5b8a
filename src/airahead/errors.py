"""The exceptions that mean "the input is at fault, not the program"."""


class InputError(ValueError):
    """Bad input. The message names the file or option, the cause and the way out."""


class Diverged(InputError):
    """Training ran to infinity. A search or an ensemble goes on without that model."""
