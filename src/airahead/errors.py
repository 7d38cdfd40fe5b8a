"""The one exception that means "the input is at fault, not the program"."""


class InputError(ValueError):
    """Bad input. The message names the file or option, the cause and the way out."""
