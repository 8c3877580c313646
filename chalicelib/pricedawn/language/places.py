"""Say where in a user's file a problem is."""

from pricedawn.language.problem import Problem, StoredProblem


def in_file(file: str, cause: StoredProblem, *, row: int | None = None, column: str | None = None) -> Problem:
    """Put the file's name before the cause, with the row and the column if they are known."""
    if row and column:
        return Problem.of("place.cell", file=file, row=row, column=column, cause=cause)
    if row:
        return Problem.of("place.row", file=file, row=row, cause=cause)
    if column:
        return Problem.of("place.column", file=file, column=column, cause=cause)
    return Problem.of("place.file", file=file, cause=cause)
