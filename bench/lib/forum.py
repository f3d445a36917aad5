"""Runs a django-machina forum with a few threads: forum.py FOLDER PORT TEXT_FILE."""

import sys
from pathlib import Path

import django
from django.conf import settings
from django.core.management import call_command
from machina import MACHINA_MAIN_STATIC_DIR, MACHINA_MAIN_TEMPLATE_DIR

folder, port, text_file = sys.argv[1:]
CONTRIB = ["auth", "contenttypes", "sessions", "messages", "staticfiles"]
PARTS = [
    "forum", "forum_conversation", "forum_conversation.forum_attachments", "forum_conversation.forum_polls",
    "forum_feeds", "forum_moderation", "forum_search", "forum_tracking", "forum_member", "forum_permission",
]
CACHE = {"BACKEND": "django.core.cache.backends.locmem.LocMemCache"}
settings.configure(
    DEBUG=True,
    SECRET_KEY="benchmark",
    ROOT_URLCONF="machina.urls",
    DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": f"{folder}/forum.db"}},
    INSTALLED_APPS=[
        *(f"django.contrib.{name}" for name in CONTRIB),
        *["mptt", "haystack", "widget_tweaks", "machina"],
        *(f"machina.apps.{name}" for name in PARTS),
    ],
    MIDDLEWARE=[
        "django.contrib.sessions.middleware.SessionMiddleware",
        "django.contrib.auth.middleware.AuthenticationMiddleware",
        "django.contrib.messages.middleware.MessageMiddleware",
        "machina.apps.forum_permission.middleware.ForumPermissionMiddleware",
    ],
    TEMPLATES=[{
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [MACHINA_MAIN_TEMPLATE_DIR],
        "APP_DIRS": True,
        "OPTIONS": {"context_processors": [
            "django.template.context_processors.request",
            "django.contrib.auth.context_processors.auth",
            "machina.core.context_processors.metadata",
        ]},
    }],
    STATIC_URL="/static/",
    STATICFILES_DIRS=[MACHINA_MAIN_STATIC_DIR],
    CACHES={"default": CACHE, "machina_attachments": CACHE},
    HAYSTACK_CONNECTIONS={"default": {"ENGINE": "haystack.backends.simple_backend.SimpleEngine"}},
)
django.setup()
call_command("migrate", verbosity=0)


def fill() -> None:
    from django.contrib.auth.models import AnonymousUser, User
    from machina.apps.forum.models import Forum
    from machina.apps.forum_conversation.models import Post, Topic
    from machina.apps.forum_permission.shortcuts import assign_perm

    posts = Path(text_file).read_text(encoding="utf-8").split("\n\n")
    users = [User.objects.create(username=f"member{number}") for number in range(3)]
    forum = Forum.objects.create(name="Reading pages", type=Forum.FORUM_POST)
    for permission in ["can_see_forum", "can_read_forum"]:
        assign_perm(permission, AnonymousUser(), forum)
    for number in range(3):
        subject = f"Thread {number + 1}"
        topic = Topic.objects.create(forum=forum, poster=users[0], subject=subject, type=0, status=0)
        for index, content in enumerate(posts[number::2]):
            Post.objects.create(topic=topic, poster=users[index % 3], subject=subject, content=content)


fill()
call_command("runserver", f"127.0.0.1:{port}", use_reloader=False)
