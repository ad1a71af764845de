from django.db import models
from django.utils import timezone

from annotation.models.items import Item
from annotation.models.projects import Member


class ItemAction(models.Model):
    """What a lead did to an item, for its history. Rulings keep their own record."""

    item = models.ForeignKey(Item, models.CASCADE, related_name="actions")
    action = models.CharField(max_length=10)
    answer = models.TextField(null=True, help_text="The answer that it was made gold with.")
    actor = models.ForeignKey(Member, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
