"""A Django site that fills its database through its packages, and later says who is signed in.

It prints a line when it has filled the database at the URL, and waits for one to go on.
"""

import json
import sys
from urllib.parse import urlsplit

import django
from django.conf import settings

url = urlsplit(sys.argv[1])
settings.configure(
    SECRET_KEY="only for this test",
    DATABASES={
        "default": {
            "ENGINE": "django.db.backends.postgresql",
            "NAME": url.path[1:],
            "USER": url.username,
            "PASSWORD": url.password,
            "HOST": url.hostname,
            "PORT": url.port,
        }
    },
    INSTALLED_APPS=[
        *(f"django.contrib.{app}" for app in ("auth", "contenttypes", "sessions", "admin")),
        *("allauth", "allauth.account", "allauth.socialaccount", "rest_framework.authtoken"),
        *("reversion", "simple_history", "forum"),
    ],
    MIDDLEWARE=["allauth.account.middleware.AccountMiddleware"],
    DEFAULT_AUTO_FIELD="django.db.models.AutoField",
)
django.setup()


def fill():
    """User 1 and user 2 each administer the other, so that actor and subject always differ."""
    import reversion
    from allauth.account.models import EmailAddress, EmailConfirmation
    from allauth.socialaccount.models import SocialAccount, SocialToken
    from django.contrib.admin.models import CHANGE, LogEntry
    from django.contrib.auth.models import Group, User
    from django.core.management import call_command
    from django.test import Client
    from forum.models import Flag, Profile, Room
    from rest_framework.authtoken.models import Token

    call_command("migrate", verbosity=0)
    call_command("migrate", run_syncdb=True, verbosity=0)
    users = {
        fate: User.objects.create_superuser(
            f"{fate}-username", f"{fate}-email@example.test", last_name=f"{fate}-name"
        )
        for fate in ("gone", "stay")
    }
    room = Room.objects.create(name="stay-room", created_by=users["gone"])
    group, clients = Group.objects.create(name="stay-group"), []
    for (fate, user), admin in zip(users.items(), reversed(users.values()), strict=True):
        room.members.add(user)
        user.groups.add(group)
        address = EmailAddress.objects.create(user=user, email=f"{fate}-second@example.test")
        EmailConfirmation.objects.create(email_address=address, key=f"{fate}-confirmation")
        account = SocialAccount.objects.create(user=user, provider="github", uid=f"{fate}-github")
        SocialToken.objects.create(account=account, token=f"{fate}-oauth")
        Token.objects.create(user=user, key=f"{fate}-token")
        Flag.objects.create(about=user, note=f"{fate}-flag")
        LogEntry.objects.log_actions(admin.pk, [user], CHANGE, f"{fate}-logged")
        profile = Profile(user=user)
        for profile.phone in (f"{fate}-old-phone", f"{fate}-phone"):
            with reversion.create_revision():
                profile._history_user = admin
                profile.save()
                reversion.set_user(admin)
        clients.append(client := Client())
        client.force_login(user)
    Flag.objects.create(about=room, note="stay-flag-on-room-one")
    return clients


def state(clients):
    from django.contrib.auth.models import User

    erased = User.objects.get(pk=1)
    erased.full_clean()
    return {
        "signed_in": [client.session.get("_auth_user_id") for client in clients],
        "can_sign_in": erased.is_active or erased.is_superuser or erased.has_usable_password(),
    }


clients = fill()
print(json.dumps(state(clients)), flush=True)
input()
print(json.dumps(state(clients)))
