import pytest

from floorwatch_alerts.delivery.dispatch import check_addresses
from floorwatch_common.errors import UserError
from floorwatch_common.site import Site
from floorwatch_common.site_file import load_site
from tests.delivery.servers import SECRET

SITE = """\
cameras:
  - {id: hall, source: hall.mp4, area: Ward 1}
schedules:
  - {name: nights, periods: [{start: "22:00", end: "06:00"}]}
recipients:
  - name: Nurse
    address: ${NURSE}
"""


@pytest.mark.parametrize(
    ("more", "complaint"),
    [
        ("    areas: [Wrad 1]", "area 'Wrad 1', which no camera or zone has; did you mean"),
        ("    schedule: night", "did you mean 'nights'?"),
        ("alarms: {chain: [nurse]}", "did you mean 'Nurse'?"),
        ("    channel: webhook", "needs a secret"),
        ("    secret: hunter2", "needs `channel: webhook`"),
        ("    channel: pigeon", "line 8: channel"),
        ("    proxy: http://me:${PASSWORD}@hunter2", "must stand alone"),
        ("  - {name: Nurse, address: hunter2}", "two recipients have the name 'Nurse'"),
    ],
)
def test_a_mistake_in_the_site_file_is_named(tmp_path, more, complaint):
    (file := tmp_path / "site.yaml").write_text(SITE + more)
    with pytest.raises(UserError) as refusal:
        load_site(file)
    assert complaint in str(refusal.value)
    assert "hunter2" not in str(refusal.value)


def check(**recipient):
    """Sends nothing."""
    check_addresses(Site.model_validate({"recipients": [{"name": "A"} | recipient]}), Site())


@pytest.mark.parametrize(
    ("recipient", "complaint"),
    [
        ({"address": "nurse@example.org"}, "Apprise cannot use"),
        ({"address": "https://example.org/hook"}, "channel: webhook"),
        ({"address": "ntfy://ward"}, "public server"),
        ({"address": "ntfy://ntfy.example.org"}, "public server"),
        ({"address": "tgram://123456789:abcdefg_hijklmnop"}, "chat id"),
        ({"address": "json://example.org", "proxy": "example.org"}, "proxy should look"),
        ({"channel": "webhook", "address": "example.org/a", "secret": SECRET}, "https://host"),
        ({"channel": "webhook", "address": "http://example.org", "secret": "abcd"}, "base64"),
        ({"channel": "mqtt", "address": "example.org:1883"}, "mqtt://"),
        ({"channel": "mqtt", "address": "mqtt://example.org/a/#"}, "prefix"),
        ({"channel": "mqtt", "address": "mqtt://example.org/a/+/b"}, "prefix"),
    ],
)
def test_an_address_that_cannot_work_or_names_nobody_is_refused(recipient, complaint):
    with pytest.raises(UserError, match=complaint):
        check(**recipient)


def test_the_public_ntfy_server_is_allowed_only_by_name():
    check(address="ntfys://ntfy.sh/ward")
    with pytest.raises(UserError, match="public server"):
        check(address="ntfys://ward")


def test_the_api_refuses_a_bad_address_and_keeps_the_old_one(room, receiver):
    room.open(receiver.webhook())
    reply = room.api.patch("/site", json={"recipients": [receiver.webhook(address="nowhere")]})
    assert (reply.status_code, "Nurse call" in reply.json()["detail"]) == (422, True)
    assert room.tests("Nurse call")["sent"]


def test_an_edit_that_sends_back_hidden_secrets_keeps_them(room, receiver):
    room.open(receiver.webhook())
    (shown,) = room.api.get("/site").json()["site"]["recipients"]
    assert shown["address"] == shown["secret"] == "***"
    edited = shown | {"areas": ["ward 2"]}
    room.api.patch("/site", json={"recipients": [edited]}).raise_for_status()
    assert room.settled(room.falls(camera_id="hall")) == []
    assert room.settled(room.falls(camera_id="yard")) == [("raised", "sent")]
    assert receiver.types() == ["incident.raised"]
