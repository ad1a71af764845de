"""Limits on guessing passwords and one-time codes."""

from collections.abc import Iterator
from contextlib import contextmanager

from allauth.account import forms as account_forms
from allauth.core import context
from allauth.mfa.base import forms as mfa_forms

from accounts import limits
from accounts.addresses import client_address
from accounts.models import User

PER_ACCOUNT, PER_ADDRESS, SECONDS = 10, 30, 5 * limits.MINUTE


@contextmanager
def attempt(username: str) -> Iterator[None]:
    """Charged beforehand, so that parallel guesses all count, and refunded unless the block raises."""
    account = User.normalize_username(username).strip().casefold()
    address = client_address(context.request) if context.request else ""
    charged = [
        limits.Limit(account, "failed sign-ins to one account", PER_ACCOUNT, SECONDS, counter=True),
        limits.Limit(address, "failed sign-ins from one address", PER_ADDRESS, SECONDS, counter=True),
    ]
    limits.charge_all(charged)
    yield
    limits.refund(charged)


class _LimitedCode(mfa_forms.BaseAuthenticateForm):
    def clean_code(self) -> str:
        with attempt(self.user.username):
            return super().clean_code()


class CodeForm(_LimitedCode, mfa_forms.AuthenticateForm):
    pass


class CodeAgainForm(_LimitedCode, mfa_forms.ReauthenticateForm):
    pass


class ChangePasswordForm(account_forms.ChangePasswordForm):
    def clean_oldpassword(self) -> str:
        with attempt(self.user.username):
            return super().clean_oldpassword()
