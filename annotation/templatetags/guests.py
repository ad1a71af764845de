from django import template
from django.urls import reverse

from accounts.models import User
from annotation.models import Member

register = template.Library()


@register.simple_tag
def task_url(user: User) -> str:
    """The address that takes a guest to whichever step of their task they have reached."""
    slug = Member.objects.filter(user=user).values_list("project__slug", flat=True).last()
    return reverse("guest-exit", args=[slug]) if slug else ""
