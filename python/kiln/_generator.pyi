from collections.abc import Callable
from typing import Any

def open_state() -> object: ...
def ask(
    state: object, new_handle: Callable[[int, str | None], Any], call: tuple[Any, ...], /
) -> Any: ...
