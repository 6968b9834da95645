class Error(Exception):
    """A call failed. `status` is the C API's, in words, such as "invalid argument"."""

    def __init__(self, message: str, status: str = "invalid argument") -> None:
        super().__init__(message)
        self.status = status


class BadIndex(Error, IndexError):
    """An index that NumPy would refuse too, or one that only a copy could serve."""
