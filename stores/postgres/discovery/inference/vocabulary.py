"""What the names of tables and columns suggest, in the English that schemas are written in.

Names are compared without case or word breaks, since `user_id`, `userId` and `userid` all occur.
A compound takes its meaning from its end, so the longest known ending decides: `audit_logs` is a
log, and `catalog`, which is listed too, is not.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping
from enum import Enum, auto
from functools import cache
from itertools import pairwise
from typing import TypeVar

from delenda.stores.postgres.schema.naming import plain

T = TypeVar("T")


class Role(Enum):
    """What a person is to the row that names them."""

    USER = auto()
    AUTHOR = auto()
    OWNER = auto()
    COUNTERPART = auto()
    """On the receiving end: a recipient, or someone who is followed."""
    ACTOR = auto()
    CREATOR = auto()
    INVOLVED = auto()
    """An approver, an assignee or a later editor."""
    SUBJECT = auto()
    """What a polymorphic key is about, which may be a person."""
    FOREIGN = auto()
    """A user of another system."""
    UNKNOWN = auto()


class Kind(Enum):
    """What a table's rows are."""

    ORGANISATION = auto()
    WORK = auto()
    """What people often share or work on together."""
    CONVERSATION = auto()
    UTTERANCE = auto()
    """What one person says, or marks, about something."""
    MEMBERSHIP = auto()
    PROFILE = auto()
    TIE = auto()
    """A link between two people."""
    NOTICE = auto()
    INVITATION = auto()
    MONEY = auto()
    AUDIT = auto()
    LOG = auto()
    TRANSIENT = auto()
    """A session, a token or a queued job."""
    FILE = auto()
    ADDRESS = auto()
    OTHER = auto()


def _index(groups: Mapping[T, str]) -> dict[str, T]:
    return {word: meaning for meaning, words in groups.items() for word in words.split()}


_ROLES = _index(
    {
        Role.USER: """user person member customer buyer purchaser payer borrower donor patient
            student learner passenger rider guest applicant candidate employee subscriber voter
            reader viewer watcher player attendee participant holder follower liker blocker muter
            resourceowner""",
        Role.AUTHOR: "author sender from poster commenter writer source",
        Role.OWNER: "owner ownedby seller host organizer organiser",
        Role.COUNTERPART: """recipient receiver to target followee followed following blocked muted
            ignored friend mentioned invitee invited reported subject affected addressee notified
            for other peer banned warned suspended silenced kicked moderated sanctioned offender""",
        Role.ACTOR: """actor acting whodunnit causer performer performedby initiator operator doer
            history act""",
        Role.CREATOR: """creator created createdby addedby uploader uploadedby postedby authoredby
            writtenby madeby submitter submittedby sentby triggeredby startedby requester
            requestedby reporter reportedby""",
        Role.INVOLVED: """assignee assigned assignedto assigner approver reviewer editor updater
            authorizer modifier deleter closer resolver inviter referrer manager supervisor lead
            leader moderator admin administrator agent staff responsible maintainer annotator
            publisher mentor teacher instructor coach doctor driver sponsor impersonator parent last
            latest updated modified""",
        Role.FOREIGN: """external provider remote oauth sso ldap github gitlab google facebook
            twitter apple slack discord telegram stripe paddle paypal bot legacy old""",
        Role.UNKNOWN: "factor extractor reactor resource datasource",
    }
)
_KINDS = _index(
    {
        Kind.ORGANISATION: """organization organisation org tenant workspace team company business
            firm guild community realm department branch store shop warehouse vendor supplier
            school clinic office brand agency enterprise""",
        Kind.WORK: """project board channel room group forum space site category issue ticket task
            card page wiki document doc dashboard report product deal lead campaign template
            workflow pipeline milestone sprint epic repository repo course collection label tag
            form pullrequest mergerequest topic discussion folder""",
        Kind.CONVERSATION: "conversation chat thread",
        Kind.UTTERANCE: """comment message post reply answer review rating feedback reaction vote
            like favorite favourite bookmark star draft tweet""",
        Kind.MEMBERSHIP: """member membership participant collaborator collaboration contributor
            share permission access grant assignee assignment watcher enrollment enrolment user""",
        Kind.PROFILE: "profile person account actor author customer employee",
        Kind.TIE: """follow follower following followrequest friend friendship friendrequest block
            mute ignore relationship connection subscription mention""",
        Kind.NOTICE: "notification notice inbox",
        Kind.INVITATION: "invitation invite referral",
        Kind.MONEY: """order invoice payment transaction receipt refund charge purchase payout bill
            sale donation""",
        Kind.AUDIT: """audit auditlog auditlogentry auditentry auditevent auditrecord audittrail
            adminlog actionlog moderationlog changelog version revision change changeset commit""",
        Kind.LOG: "log logentry history event activity useraction journal trail",
        Kind.TRANSIENT: "session token verification job queue outbox",
        Kind.FILE: "file upload blob attachment image photo picture avatar media asset",
        Kind.ADDRESS: "address",
        Kind.OTHER: """catalog blog dialog backlog preview recorder border platform conversion
            emailaddress ipaddress creditcard paymentcard giftcard flashcard exchange interaction
            language""",
    }
)

BODY = "body content text message comment note notes raw cooked markdown html review feedback"
LABEL = """type kind status state role aud locale language lang timezone tz zone currency format
    provider method visibility scope level plan tier theme color colour mode category version
    action priority"""
TRADE = "number no num sku reference ref productname itemname product item unit taxrate"
AMOUNT = "amount price total subtotal cost fee tax cents"
NAME = "name firstname lastname surname displayname fullname nickname"
USERNAME = "username login handle screenname"
EMAIL = "email emailaddress mail"
PHONE = "phone phonenumber mobile mobilenumber telephone"
SECRET = "password passwordhash passworddigest passwd pwhash"
BULK = "data meta metadata content body blob detail setting preference config"
"""Ends the name of a table that holds the rest of another's row."""
SNAPSHOT = "data info details snapshot json"
"""Follows a reference's name, in a column that copies the row referred to."""
ANSWERING = "respon repl answer resol review approv reject moderat"
"""Starts the names both of what someone says to another's row, and of who says it."""
MACHINES = "assistant ai bot model system tool function"
"""Who speaks in a conversation, besides people."""
CIRCUMSTANCE = "ip ipaddress ipaddr remoteaddr remoteaddress useragent"
"""Of an actor, in a log."""
PERSONAL_NUMBER = f"""birthday birthdate dateofbirth dob born birthyear latitude longitude lat lng
    lon ssn salary gender sex zip zipcode postcode postalcode {PHONE}"""

_LATER_ACTS = """updated modified edited changed deleted removed archived approved reviewed rejected
    verified assigned closed resolved completed cancelled canceled revoked locked published invited
    hidden pinned seen read"""
_SANCTIONS = "ban warning suspension sanction infraction"
_MODERATORS_ACTS = """action activity log event history note comment decision add remove delete ban
    lock hide feature transfer purge"""
_ID_ENDING = re.compile("(uuid|guid|id|pk|fk)s?$")
_BY = re.compile("(ed|sent|made|set|seen|read|paid|run|held|won|written|taken|given|hidden)by$")


def singular(word: str) -> str:
    if word.endswith("people"):
        return word.removesuffix("people") + "person"
    if word.endswith("ies"):
        return word.removesuffix("ies") + "y"
    return re.sub("(?<=ss|ch|sh|us)es$|(?<=x)es$|(?<![su])s$", "", word)


@cache
def noun(table: str) -> str:
    """A table's name as one word in the singular: `UserProfiles` is `userprofile`."""
    return singular(plain(table))


@cache
def stem(column: str) -> str:
    """A column's name without its `_id`: `createdById` is `createdby`."""
    column = re.sub("(?<=[a-z])(_uid|Uid)s?$", "_id", column)
    return _ID_ENDING.sub("", plain(column).removeprefix("fk"))


def names_an_id(column: str) -> bool:
    return bool(_ID_ENDING.search(plain(column)))


@cache
def ends_in(name: str, words: str) -> bool:
    """Whether the name's last words, joined, are one of these. `zip` does not end in `ip`."""
    known = words.split()
    parts = _parts(name)
    joined = ("".join(parts[start:]) for start in range(len(parts)))
    run_together = len(parts) == 1 and parts[0].endswith(tuple(w for w in known if len(w) > 4))
    return run_together or any(ending in known for ending in joined)


def has_any(name: str, words: str) -> bool:
    return not set(_parts(name)).isdisjoint(words.split())


def _parts(name: str) -> list[str]:
    return [part.lower() for part in re.findall("[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)]


@cache
def is_one_of(name: str, words: str) -> bool:
    return plain(name) in words.split()


def _longest_ending(word: str, meanings: Mapping[str, T]) -> T | None:
    # A short word inside a longer one is mostly chance: `to` in `photo`, `act` in `contract`.
    endings = (word[start:] for start in range(len(word)) if not start or len(word) - start > 3)
    return next((meanings[ending] for ending in endings if ending in meanings), None)


@cache
def kind_of(table: str) -> Kind:
    last = singular(re.split("[_ -]|(?<=[a-z])(?=[A-Z])", table)[-1].lower())
    found = _longest_ending(noun(table), _KINDS) or _KINDS.get(last)
    return found or (Kind.LOG if last.endswith("log") else Kind.OTHER)


def names_a_picture(column: str) -> bool:
    return stem(column) in ("photo", "avatar", "picture", "image", "portrait")


def lists_addresses(table: str) -> bool:
    return noun(table).endswith(("email", "recipient"))


def is_sanction(table: str) -> bool:
    """Whether the table is called after what a moderator does to someone, as `bans` is."""
    return singular((_parts(table) or [""])[-1]) in _SANCTIONS.split()


def sanctions_things(table: str) -> bool:
    """Whether it is called as `ip_bans` is, whose user may be who banned the address."""
    return has_any(table, "ip email domain host instance url word keyword")


def is_moderation(table: str) -> bool:
    """Whether it is called as a moderation log is: `moderations`, `mod_notes`, `ModAction`."""
    parts = [singular(part) for part in _parts(table)]
    acts = any(
        a in ("mod", "moderator") and b in _MODERATORS_ACTS.split() for a, b in pairwise(parts)
    )
    return acts or "moderation" in parts or is_sanction(table)


def role_of(column: str, people: Collection[str]) -> Role:
    """The role in a column's name. `people` are the nouns that this schema has for a person."""
    word = stem(column)
    if word in people or plain(column) == "uid":
        return Role.USER
    if word not in _ROLES:
        for person in sorted({*people, "user"}, key=len, reverse=True):
            if word.endswith(person):
                return _role(word.removesuffix(person)) or Role.INVOLVED
    if word in _ROLES:
        return _ROLES[word]
    role = _role(word)
    # A qualified role is someone on the side: `last_poster_id`, `previous_owner_id`.
    return Role.INVOLVED if role in (Role.USER, Role.AUTHOR, Role.OWNER) else role or Role.UNKNOWN


def _role(word: str) -> Role | None:
    return _ROLES.get(word) or (
        Role.INVOLVED if _BY.search(word) else _longest_ending(word, _ROLES)
    )


def may_be_the_maker(column: str) -> bool:
    """Whether it says who did something, as `taken_by` does, that is no known later act."""
    word = stem(column).removesuffix("user")
    return word.endswith("by") and not word[:-2].endswith(tuple(_LATER_ACTS.split()))


def surely_a_person(column: str, people: Collection[str]) -> bool:
    """Whether the name alone shows a person, as `source_id`, `parent_id` and `host_id` do not."""
    word = stem(column)
    if _BY.search(word) or word in ("user", "whodunnit", "assignedto") or plain(column) == "uid":
        return True
    if _longest_ending(word, _ROLES) is Role.UNKNOWN:
        return False
    roles = """user author owner sender recipient receiver creator actor assignee approver reviewer
        editor updater modifier inviter invitee follower followee moderator uploader poster reporter
        requester submitter manager member friend participant watcher causer authorizer"""
    return names_an_id(column) and word.endswith((*people, *roles.split()))
