import os

from django.core.wsgi import get_wsgi_application
from django.urls import get_resolver

from labelwright.proxies import tidying_requests

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "labelwright.settings")
application = tidying_requests(get_wsgi_application())
# Load every view now, so that the first visitor does not wait for it.
get_resolver().url_patterns  # noqa: B018
