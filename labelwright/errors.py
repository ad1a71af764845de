import math


class Refused(Exception):
    """A request that cannot be met, with a message for the person who made it.

    Domain functions raise it. Pages, the API, commands and jobs each show the message in their own way.
    """

    status = 400
    code = "invalid"

    def __init__(self, message: str, *, code: str | None = None) -> None:
        super().__init__(message)
        self.code = code or self.code

    @property
    def headers(self) -> dict[str, str]:
        return {}


class Forbidden(Refused):
    status = 403
    code = "forbidden"


class NotFound(Refused):
    status = 404
    code = "not_found"


class Conflict(Refused):
    status = 409
    code = "conflict"


class Unavailable(Refused):
    status = 503
    code = "unavailable"


class Limited(Refused):
    status = 429
    code = "limited"

    def __init__(self, message: str, *, retry_after: float, code: str | None = None) -> None:
        super().__init__(message, code=code)
        self.retry_after = max(1, math.ceil(retry_after))

    @property
    def headers(self) -> dict[str, str]:
        return {"Retry-After": str(self.retry_after)}
