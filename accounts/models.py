from django.contrib.auth.models import AbstractUser
from django.db import models
from django.db.models.functions import Lower
from django.utils import timezone


class User(AbstractUser):
    """`is_superuser` marks a site admin, who creates projects and may enter any."""

    is_guest = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(Lower("username"), name="username_in_any_case")]


class ApiKey(models.Model):
    """Acts as its user. Only the hash is stored."""

    user = models.ForeignKey(User, models.CASCADE, related_name="keys")
    name = models.CharField(max_length=100)
    prefix = models.CharField(max_length=12)
    digest = models.CharField(max_length=64, unique=True)
    # Set on an application's key, which can only predict and send feedback, in that one project.
    serving_scope = models.BigIntegerField(null=True)
    created_at = models.DateTimeField(default=timezone.now)


class Invitation(models.Model):
    """A one-time link that lets someone in. Only the hash of its token is stored."""

    digest = models.CharField(max_length=64, unique=True)
    note = models.CharField(max_length=100, default="")
    # What it grants: a role in a project, the site's administration, or a new password for `user`.
    scope = models.BigIntegerField(null=True)
    role = models.CharField(max_length=20, default="")
    site_admin = models.BooleanField(default=False)
    user = models.ForeignKey(User, models.CASCADE, null=True, related_name="+")

    title = models.CharField(max_length=300)
    destination = models.CharField(max_length=300, default="")
    created_by = models.ForeignKey(User, models.CASCADE, null=True, related_name="+")
    expires_at = models.DateTimeField()
