from allauth.account import views as allauth
from django.conf import settings
from django.urls import include, path

from accounts import api, site_views, views

# Only the parts of allauth that need no mail server.
urlpatterns = [
    path("accounts/login/", allauth.login, name="account_login"),
    path("accounts/logout/", allauth.logout, name="account_logout"),
    path("accounts/signup/", allauth.signup, name="account_signup"),
    path("accounts/inactive/", allauth.account_inactive, name="account_inactive"),
    path("accounts/password/change/", allauth.password_change, name="account_change_password"),
    path("accounts/password/set/", allauth.password_set, name="account_set_password"),
    path("accounts/reauthenticate/", allauth.reauthenticate, name="account_reauthenticate"),
    path("accounts/two-factor/", include("allauth.mfa.urls")),
    path("accounts/", views.account, name="account"),
    path("accounts/keys/<int:key_id>/revoke/", views.revoke_key, name="account-revoke-key"),
    path("site/", site_views.status, name="site-status"),
    path("site/jobs/<int:job_id>/cancel/", site_views.cancel_job, name="site-cancel-job"),
    path("site/people/", site_views.people, name="site-people"),
    path("site/people/<int:user_id>/", site_views.change_person, name="site-person"),
    path("join/<str:token>/", views.invitation, name="invitation"),
    path("api/v1/keys/", api.Keys.as_view(), name="api-keys"),
    path("api/v1/keys/<int:key_id>/", api.Key.as_view(), name="api-key"),
]
if settings.OIDC_URL:
    urlpatterns += [
        path("accounts/", include("allauth.socialaccount.providers.openid_connect.urls")),
        path("accounts/connections/", include("allauth.socialaccount.urls")),
    ]
