"""One settings file for every size of site, driven by the environment (see docs/settings.md)."""

from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import environ
from platformdirs import user_data_path

from labelwright import environment as env
from labelwright.home import secret_key

PACKAGE = Path(__file__).resolve().parent
# A wheel carries templates and static files inside the package; a checkout has them beside it.
ASSETS = PACKAGE if (PACKAGE / "templates").is_dir() else PACKAGE.parent

HOME = Path(env.read("LABELWRIGHT_HOME") or user_data_path("labelwright")).expanduser().resolve()
HOME.mkdir(mode=0o700, parents=True, exist_ok=True)
SECRET_KEY = env.read("LABELWRIGHT_SECRET_KEY") or secret_key(HOME)
DEBUG = env.flag("LABELWRIGHT_DEBUG")

SITE_URL = env.url("LABELWRIGHT_URL", ("http", "https"), "https://labels.example.org").rstrip("/")
_site = urlsplit(SITE_URL)
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *env.read("LABELWRIGHT_HOSTS", [], env.names)]
if _site.hostname:
    ALLOWED_HOSTS.append(_site.hostname)
    CSRF_TRUSTED_ORIGINS = [f"{_site.scheme}://{_site.netloc}"]
FORCE_SCRIPT_NAME = _site.path or None
SESSION_COOKIE_PATH = CSRF_COOKIE_PATH = _site.path or "/"
SESSION_COOKIE_NAME = "labelwright_session"
CSRF_COOKIE_NAME = "labelwright_csrf"
CSRF_FAILURE_VIEW = "labelwright.proxies.csrf_failure"
if _site.scheme == "https":
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = True
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_HOST = _site.netloc
    SECURE_REDIRECT_EXEMPT = ["healthz$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    # Whether HSTS covers sub-domains, or is preloaded, is for the domain's owner to decide.
    SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]
TRUSTED_PROXIES = env.read("LABELWRIGHT_TRUSTED_PROXIES", [], env.networks, "127.0.0.1,10.0.0.0/8")

DATABASE_URL = env.url(
    "DATABASE_URL", ("postgres", "postgresql", "sqlite"), "postgres://user:password@host/name"
)
REDIS_URL = env.url("REDIS_URL", ("redis", "rediss"), "redis://host/0")
_database: dict[str, Any] = (
    environ.Env.db_url_config(DATABASE_URL)
    if DATABASE_URL
    else {"ENGINE": "django.db.backends.sqlite3", "NAME": str(HOME / "labelwright.sqlite3")}
)
EMBEDDED = _database["ENGINE"].endswith("sqlite3")
if EMBEDDED:
    _database["OPTIONS"] = {
        # IMMEDIATE takes the write lock at BEGIN, so a transaction waits instead of failing half-way.
        "transaction_mode": "IMMEDIATE",
        "timeout": 60,
        # secure_delete overwrites what is deleted, which erasing relies on.
        "init_command": (
            "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA cache_size=-32000; PRAGMA secure_delete=ON"
        ),
    }
DATABASES = {"default": {"CONN_MAX_AGE": None, **_database}}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

EMBEDDING_MODEL = env.read("LABELWRIGHT_EMBEDDING_MODEL", "Xenova/all-MiniLM-L6-v2")
JOB_MEMORY_MB = env.read("LABELWRIGHT_JOB_MEMORY_MB", 8192, int, "8192")
JOB_MINUTES = env.read("LABELWRIGHT_JOB_MINUTES", 360, float, "360")

INSTALLED_APPS = [
    "training",
    "annotation",
    "accounts",
    "labelwright",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "allauth",
    "allauth.account",
    "allauth.mfa",
    "allauth.socialaccount",
    "django_htmx",
    "rest_framework",
]
MIDDLEWARE = [
    "labelwright.middleware.outermost",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "labelwright.middleware.RefusalPages",
    "accounts.middleware.NoAccountPagesForGuests",
]
ROOT_URLCONF = "labelwright.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
            "builtins": [
                "django.contrib.humanize.templatetags.humanize",
                "django.templatetags.static",
                "labelwright.templatetags.ui",
                "annotation.templatetags.labels",
            ],
        },
    }
]
FORM_RENDERER = "labelwright.forms.Renderer"

STATIC_URL = f"{_site.path}/static/"
STATICFILES_DIRS = [ASSETS / "static"]
WHITENOISE_USE_FINDERS = True
WHITENOISE_AUTOREFRESH = DEBUG
MEDIA_ROOT = HOME / "files"
FILE_UPLOAD_PERMISSIONS, FILE_UPLOAD_DIRECTORY_PERMISSIONS = 0o600, 0o700
DATA_UPLOAD_MAX_MEMORY_SIZE = 20 * 2**20
# The convention form has several fields for each of up to a thousand labels.
DATA_UPLOAD_MAX_NUMBER_FIELDS = 10_000

USE_I18N = False
TIME_ZONE = env.read("LABELWRIGHT_TIME_ZONE", "UTC", env.time_zone, "Europe/Berlin")

AUTH_USER_MODEL = "accounts.User"
AUTHENTICATION_BACKENDS = ["allauth.account.auth_backends.AuthenticationBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword", "UserAttributeSimilarity")
]
LOGIN_URL = "account_login"
LOGIN_REDIRECT_URL = "projects"
ACCOUNT_ADAPTER = "accounts.adapters.AccountAdapter"
ACCOUNT_LOGOUT_REDIRECT_URL = "account_login"
ACCOUNT_SIGNUP_FIELDS = ["username*", "password1*"]
ACCOUNT_EMAIL_VERIFICATION = "none"
ACCOUNT_SESSION_REMEMBER = True
ACCOUNT_RATE_LIMITS = False  # These forms count attempts with our own limits, which hold across processes.
ACCOUNT_FORMS = {"change_password": "accounts.attempts.ChangePasswordForm"}

MFA_FORMS = {
    "authenticate": "accounts.attempts.CodeForm",
    "reauthenticate": "accounts.attempts.CodeAgainForm",
}
MFA_TOTP_ISSUER = "Labelwright"
MFA_TOTP_TOLERANCE = 1  # Or a code would fail if it changed on the phone while it was being typed.
if env.flag("LABELWRIGHT_REQUIRE_TWO_FACTOR"):
    MIDDLEWARE.append("accounts.sign_in.require_two_factor")

SOCIALACCOUNT_ADAPTER = "accounts.sign_in.SingleSignOnAdapter"
OIDC_URL = env.url("LABELWRIGHT_OIDC_URL", ("http", "https"), "https://login.example.org")
OIDC_SIGNUP = env.flag("LABELWRIGHT_OIDC_SIGNUP")
if OIDC_URL:
    INSTALLED_APPS.append("allauth.socialaccount.providers.openid_connect")
    MIDDLEWARE.append("accounts.sign_in.ProviderOutages")
    _provider = {
        "provider_id": "sso",
        "name": env.read("LABELWRIGHT_OIDC_NAME", "single sign-on"),
        "client_id": env.required("LABELWRIGHT_OIDC_CLIENT_ID", by="LABELWRIGHT_OIDC_URL"),
        "secret": env.read("LABELWRIGHT_OIDC_CLIENT_SECRET"),
        "settings": {"server_url": OIDC_URL, "oauth_pkce_enabled": True},
    }
    SOCIALACCOUNT_PROVIDERS = {"openid_connect": {"APPS": [_provider]}}

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "accounts.authentication.KeyAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["accounts.authentication.HasFullAccess"],
    "DEFAULT_RENDERER_CLASSES": ["labelwright.api.JSONRenderer"],
    "DEFAULT_PARSER_CLASSES": ["labelwright.api.JSONParser", "rest_framework.parsers.MultiPartParser"],
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "labelwright.api.AlwaysJSON",
    "DEFAULT_SCHEMA_CLASS": "labelwright.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "labelwright.api.handle_exception",
    "TEST_REQUEST_DEFAULT_FORMAT": "json",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Labelwright",
    "VERSION": "1",
    "SERVE_INCLUDE_SCHEMA": False,
    "COMPONENT_SPLIT_REQUEST": True,
    "POSTPROCESSING_HOOKS": [],
}

_json_logs = env.read("LABELWRIGHT_LOG_FORMAT", "text", env.log_format, "text or json") == "json"
_log_format = {"class": "pythonjsonlogger.orjson.OrjsonFormatter"} if _json_logs else {}
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"line": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s", **_log_format}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "line"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "labelwright": {"level": env.read("LABELWRIGHT_LOG_LEVEL", "WARNING", env.log_level, "info")},
        "django": {"handlers": []},
        "django.request": {"level": "ERROR"},
    },
}
