import hashlib
import secrets


def new_token() -> str:
    return secrets.token_urlsafe(32)


def digest(token: str) -> str:
    """Tokens are random and long, so a fast hash protects them as well as a slow one would."""
    return hashlib.sha256(token.encode()).hexdigest()
