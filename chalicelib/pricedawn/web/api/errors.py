"""The ways in which the API refuses a request."""

from dataclasses import dataclass

STATUS_OF_CODE = {
    "bad_request": 400,
    "unauthorized": 401,
    "forbidden": 403,
    "not_found": 404,
    "no_report_yet": 404,
    "method_not_allowed": 405,
    "start_again": 409,
    "too_large": 422,
    "failed": 500,
    "unavailable": 503,
}


@dataclass
class ApiError(Exception):
    code: str  # for a program
    message: str  # for whoever writes it

    @property
    def status(self) -> int:
        return STATUS_OF_CODE[self.code]
