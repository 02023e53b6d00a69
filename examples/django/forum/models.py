"""A small forum, written with no thought of deletion."""

from django.contrib.auth.models import User
from django.db import models


class Post(models.Model):
    author = models.ForeignKey(User, models.CASCADE, related_name="posts")
    edited_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    reply_to = models.ForeignKey("self", models.SET_NULL, null=True)
    text = models.TextField()


class Follow(models.Model):
    follower = models.ForeignKey(User, models.CASCADE, related_name="+")
    followee = models.ForeignKey(User, models.CASCADE, related_name="+")


class Invitation(models.Model):
    email = models.EmailField()


class Order(models.Model):
    buyer = models.ForeignKey(User, models.SET_NULL, null=True)
    billing_name = models.CharField(max_length=100)
    cents = models.IntegerField()
