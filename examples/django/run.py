"""A user of a Django site closes their account, on throw-away servers."""

import os
import secrets
import subprocess
import sys
import tempfile
from pathlib import Path

import django
import psycopg
from django.conf import settings
from django.core.management import call_command
from django.db import DatabaseError, connection
from django.test import Client

from delenda.service.local.stack import LocalStack

DELENDA = [sys.executable, "-m", "delenda"]


def start_django(url):
    address = psycopg.conninfo.conninfo_to_dict(url)
    database = {key.upper().removeprefix("DB"): value for key, value in address.items()}
    contrib = [f"django.contrib.{app}" for app in ("auth", "contenttypes", "sessions")]
    settings.configure(
        SECRET_KEY=secrets.token_hex(),
        ALLOWED_HOSTS=["testserver"],
        INSTALLED_APPS=[*contrib, "forum"],
        MIDDLEWARE=[
            "django.contrib.sessions.middleware.SessionMiddleware",
            "django.contrib.auth.middleware.AuthenticationMiddleware",
        ],
        ROOT_URLCONF="forum.views",
        DATABASES={"default": {"ENGINE": "django.db.backends.postgresql", **database}},
        DEFAULT_AUTO_FIELD="django.db.models.BigAutoField",
    )
    django.setup()
    call_command("migrate", verbosity=0)
    # The forum has no migrations, and its tables refer to those just made.
    call_command("migrate", run_syncdb=True, verbosity=0)


def story():
    from django.contrib.auth.models import User
    from django.contrib.sessions.models import Session
    from forum.models import Follow, Invitation, Order, Post
    from forum.views import delenda

    leaver, stayer = [
        User.objects.create_user(name, f"{name}@example.test") for name in ("leaver", "stayer")
    ]
    post = Post.objects.create(author=leaver, text="Hello")
    Post.objects.create(author=stayer, edited_by=leaver, reply_to=post, text="Welcome")
    Follow.objects.create(follower=stayer, followee=leaver)
    Invitation.objects.create(email="Leaver@example.test")
    Order.objects.create(buyer=leaver, billing_name="The leaver", cents=900)
    browser, other_browser = Client(), Client()
    browser.force_login(leaver)
    other_browser.force_login(stayer)

    request = browser.post("/account/close").json()["request"]
    status = delenda.wait(request, timeout=120)
    delenda.close()
    print(f"The request is {status.state}, {status.outcome or status.blocked}.")
    refused = False
    try:
        Post.objects.create(author=leaver, text="A late write")
    except DatabaseError as error:
        refused = error.__cause__.sqlstate == "DL001"

    left = {
        "users": list(User.objects.values_list("username", flat=True)),
        "posts": list(Post.objects.values_list("text", "edited_by", "reply_to")),
        "orders": list(Order.objects.values_list("buyer", "billing_name", "cents")),
        "sessions": [session.get_decoded()["_auth_user_id"] for session in Session.objects.all()],
        "follows and invitations": Follow.objects.count() + Invitation.objects.count(),
        "late write refused": refused,
    }
    for name, value in left.items():
        print(f"  {name}: {value}")
    expected = [["stayer"], [("Welcome", None, None)], [(None, "Deleted", 900)], [str(stayer.pk)]]
    return list(left.values()) == [*expected, 0, True]


def main(stack):
    with psycopg.connect(stack.database_url, autocommit=True) as admin:
        admin.execute("CREATE DATABASE forum")
    url, config = stack.postgres.url("forum"), Path(__file__).with_name("delenda.toml")
    os.environ.update(stack.environment(), APP_DATABASE_URL=url, DELENDA_CONFIG=str(config))
    start_django(url)
    subprocess.run([*DELENDA, "setup"], check=True)
    with subprocess.Popen([*DELENDA, "worker"], stderr=subprocess.DEVNULL) as worker:
        try:
            return story()
        finally:
            connection.close()
            worker.terminate()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, LocalStack(folder) as stack:
        sys.exit(0 if main(stack) else 1)
