"""What the scripts share: progress on standard error, and errors without tracebacks."""

import sys
from collections.abc import Callable

from pricedawn.language.errors import UserError


def step(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def run(main: Callable[[], None]) -> None:
    try:
        main()
    except UserError as error:
        sys.exit(f"Error: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
