import reversion
from django.conf import settings
from django.contrib.contenttypes.fields import GenericForeignKey
from django.contrib.contenttypes.models import ContentType
from django.db import models
from simple_history.models import HistoricalRecords

USER = settings.AUTH_USER_MODEL


@reversion.register
class Profile(models.Model):
    user = models.OneToOneField(USER, models.CASCADE)
    phone = models.CharField(max_length=40)
    history = HistoricalRecords()


class Room(models.Model):
    name = models.CharField(max_length=40)
    created_by = models.ForeignKey(USER, models.PROTECT, related_name="+")
    members = models.ManyToManyField(USER)


class Flag(models.Model):
    content_type = models.ForeignKey(ContentType, models.CASCADE)
    object_id = models.PositiveIntegerField()
    about = GenericForeignKey()
    note = models.TextField()
