from allauth.account import views as allauth
from django.urls import path

from accounts import api, views

# Only the parts of allauth that need no mail server.
urlpatterns = [
    path("accounts/login/", allauth.login, name="account_login"),
    path("accounts/logout/", allauth.logout, name="account_logout"),
    path("accounts/signup/", allauth.signup, name="account_signup"),
    path("accounts/inactive/", allauth.account_inactive, name="account_inactive"),
    path("accounts/password/change/", allauth.password_change, name="account_change_password"),
    path("accounts/password/set/", allauth.password_set, name="account_set_password"),
    path("accounts/", views.account, name="account"),
    path("accounts/keys/<int:key_id>/revoke/", views.revoke_key, name="account-revoke-key"),
    path("join/<str:token>/", views.invitation, name="invitation"),
    path("api/v1/keys/", api.Keys.as_view(), name="api-keys"),
    path("api/v1/keys/<int:key_id>/", api.Key.as_view(), name="api-key"),
]
