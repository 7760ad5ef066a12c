import json
from xml.etree import ElementTree

import pytest

from floorwatch_common.v1.incident_pb2 import SEVERITY_CRITICAL
from tests.delivery.room import JPEG
from tests.delivery.servers import eventually

MARKUP = '<b>Hall</b> & "A" ]]> {MESSAGE}'


def text(mail, kind="plain"):
    return mail.get_body([kind]).get_content()


def pictures(mail):
    return [part.get_content() for part in mail.iter_attachments()]


def test_one_mail_brings_the_warning_and_its_picture(room, mail):
    room.open(mail.recipient(), name="North station", timezone="Asia/Tokyo")
    fall = room.falls(pictured=True, raised_s=1_800_000_000)
    assert room.settled(fall) == [("raised", "sent"), ("pictured", "superseded")]
    (warning,) = mail.mails
    assert warning["Subject"] == "WARNING: fall at Hall"
    assert text(warning).splitlines() == [
        "Nobody has acknowledged it.",
        "landed on the floor",
        "Camera hall, 2027-01-15 17:00:00 JST",
        "Site: North station",
        f"{room.desk.public_url}/#/alarms/{fall.id}",
    ]
    assert pictures(warning) == [JPEG]


def test_a_late_picture_follows_the_warning(room, mail):
    room.open(mail.recipient())
    fall = room.falls()
    (warning,) = eventually(lambda: mail.mails)
    assert pictures(warning) == []
    room.pictures(fall)
    room.settled(fall)
    assert mail.subjects() == ["WARNING: fall at Hall", "Picture: fall at Hall"]
    assert pictures(mail.mails[1]) == [JPEG]


def test_a_picture_that_is_refused_does_not_stop_the_warning(room, mail):
    mail.max_bytes = len(JPEG)
    room.open(mail.recipient())
    fall = room.falls(pictured=True)
    assert room.settled(fall) == [("raised", "sent"), ("pictured", "abandoned")]
    assert mail.subjects() == ["WARNING: fall at Hall"]
    assert room.recipient("Nurse")["state"] == "ok"


def test_stopping_sends_a_warning_that_was_waiting_for_its_picture(room, mail):
    room.open(mail.recipient())
    assert room.tests("Nurse")["sent"]
    room.falls()
    room.close()
    eventually(lambda: "WARNING: fall at Hall" in mail.subjects())


def test_a_picture_that_cannot_be_masked_is_left_out(room, mail):
    room.open(mail.recipient())
    room.desk.snapshot_filter = lambda camera_id, jpeg: 1 / 0
    assert room.settled(room.falls(pictured=True))[0] == ("raised", "sent")
    assert [pictures(each) for each in mail.mails] == [[]]


def test_pictures_can_be_kept_from_a_recipient(room, mail):
    room.open(mail.recipient(snapshot=False))
    assert room.settled(room.falls(pictured=True)) == [("raised", "sent")]
    assert pictures(mail.mails[0]) == []


def test_every_mail_of_a_drill_says_so(room, mail):
    room.open(mail.recipient())
    drill = room.falls(drill=True, pictured=True)
    room.does("resolve", drill, outcome="drill", confirm=True)
    room.settled(drill)
    assert mail.subjects() == ["DRILL. WARNING: fall at Hall", "DRILL. Resolved: fall at Hall"]
    assert all(text(each).startswith("DRILL. Nobody is hurt.") for each in mail.mails)


def test_a_bad_address_among_several_neither_floods_nor_starves_the_rest(room, mail):
    mail.unknown.add("left@example.org")
    room.open(mail.recipient(to="left@example.org,nurse@example.org"))
    fall = room.falls()
    room.sees(fall, severity=SEVERITY_CRITICAL)
    eventually(lambda: len(mail.mails) > 1)
    assert mail.subjects() == ["WARNING: fall at Hall", "Now CRITICAL: fall at Hall"]
    assert room.deliveries(fall)[0]["attempts"] >= 3
    assert "mail server" in room.error("Nurse")


def test_names_and_notes_stay_text_in_mail(room, mail):
    room.open(mail.recipient(options="&format=html", snapshot=False))
    fall = room.falls(place="Café\r\nBcc: other@example.org\r\n\r\n<i>")
    room.does("notes", fall, text='<img src="x"> called\n.\nQUIT')
    room.settled(fall)
    warning, note = mail.mails
    assert warning["Subject"] == "WARNING: fall at Café Bcc: other@example.org <i>"
    assert (warning["Bcc"], warning.envelope_to) == (None, ["nurse@example.org"])
    assert '<img src="x"> called . QUIT' in text(note).replace("\xa0", " ")
    assert "<img" not in text(note, "html")


def test_names_stay_text_in_xml(room, receiver):
    room.open({"name": "Pager", "address": f"xml://{receiver.host}/", "snapshot": False})
    room.settled(room.falls(place=f"{MARKUP}\x01"))
    document = ElementTree.fromstring(receiver.accepted[0].body)
    assert document.find(".//{*}Subject").text == f"WARNING: fall at {MARKUP}"


@pytest.mark.parametrize("address", ["mmost://{}/token", "rocket://token1/token2@{}/#ward"])
def test_a_note_in_a_chat_mentions_nobody_and_hides_no_link(room, receiver, address):
    room.open({"name": "Chat", "address": address.format(receiver.host), "snapshot": False})
    active = [
        "@all",
        "@everyone",
        "<!channel>",
        "[help](http://example.org)",
        "<http://example.org|a>",
    ]
    fall = room.falls(place="@all")
    room.does("notes", fall, text=" ".join(active))
    room.settled(fall)
    said = json.loads(receiver.accepted[-1].body)["text"]
    assert not [each for each in active if each in said]
    assert " ".join(active) in said.replace("\u200b", "").replace("\\", "")


def test_a_phone_gets_the_picture_and_no_header_is_forged(room, receiver):
    room.open({"name": "Phone", "address": f"ntfy://{receiver.host}/ward"})
    room.settled(room.falls(pictured=True, place="東\r\nX-Email: other@example.org"))
    (request,) = receiver.accepted
    assert request.body == JPEG
    assert request.path.startswith("/ward?")
    assert "X-Email" not in request.headers
