from accounts import tokens
from accounts.models import ApiKey, User
from labelwright.lookups import Lookup

_BY_DIGEST = Lookup(ApiKey, "user", where="own.digest = %s AND related.is_active")


def create(*, user: User, name: str, serving_scope: int | None = None) -> tuple[ApiKey, str]:
    """The key's record, and its secret, which cannot be shown again."""
    secret = f"lw_{tokens.new_token()}"
    key = ApiKey.objects.create(
        user=user, name=name, prefix=secret[:9], digest=tokens.digest(secret), serving_scope=serving_scope
    )
    return key, secret


def find(secret: str) -> ApiKey | None:
    return _BY_DIGEST.first(tokens.digest(secret))


def revoke(*, key: ApiKey) -> None:
    key.delete()
