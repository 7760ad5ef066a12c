"""Nothing goes to anyone whom the user did not name, and no secret is shown."""

import logging

import pytest
import requests

from tests.delivery.servers import SECRET, free_port


@pytest.fixture(params=["webhook", "apprise"])
def recipient(request, receiver):
    apprise = {"name": "Nurse call", "address": f"json://{receiver.host}/hook"}
    return receiver.webhook() if request.param == "webhook" else apprise


@pytest.mark.parametrize("status", [302, 307])
def test_a_redirect_is_not_followed(room, receiver, another, recipient, status):
    receiver.answer, receiver.headers = lambda _: status, {"Location": f"http://{another.host}/"}
    room.open(recipient)
    assert "redirects are not followed" in room.tests("Nurse call")["error"]
    assert another.requests == []


def test_the_environments_proxy_is_not_used(room, receiver, another, recipient, monkeypatch):
    for name in ("http_proxy", "HTTP_PROXY", "all_proxy"):
        monkeypatch.setenv(name, f"http://{another.host}")
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    room.open(recipient)
    assert room.tests("Nurse call")["sent"]
    assert (len(receiver.requests), len(another.requests)) == (1, 0)

    requests.get(f"http://{receiver.host}/")  # The rest of the program is left as it was.
    assert (len(receiver.requests), len(another.requests)) == (1, 1)


def test_a_proxy_that_the_user_names_is_used(room, receiver, another, recipient):
    room.open(recipient | {"proxy": f"http://{another.host}"})
    assert room.tests("Nurse call")["sent"]
    assert [request.path for request in another.requests] == [f"http://{receiver.host}/hook"]
    assert receiver.requests == []


@pytest.mark.parametrize("address", ["ntfy://{}/ward?image=yes", "mmost://{}/token?image=yes"])
def test_no_phone_is_made_to_fetch_an_icon(room, receiver, address):
    room.open({"name": "Phone", "address": address.format(receiver.host)})
    assert room.tests("Phone")["sent"]
    (request,) = receiver.accepted
    sent = f"{request.headers}{request.body}".replace(room.desk.public_url, "")
    assert "TEST" in sent
    assert "://" not in sent


def test_no_secret_is_shown_logged_or_stored(room, receiver, monkeypatch, caplog, data_dir):
    caplog.set_level(logging.DEBUG)
    receiver.answer = lambda _: 403
    closed = f"127.0.0.1:{free_port()}"
    addresses = {
        "apprise": [
            f"json://me:hunter2@{receiver.host}/hunter2",
            f"gotify://{closed}/hunter2",
            f"mailto://me:hunter2@{closed}?to=hunter2@example.org&from=a@example.org",
            "hunter2://hunter2",
        ],
        "webhook": [f"http://{receiver.host}/hunter2?key=hunter2", f"http://{closed}/hunter2"],
        "mqtt": [f"mqtt://me:hunter2@{closed}", "mqtt://me:hunter2"],
    }
    recipients = [
        {"name": f"{channel} {index}", "channel": channel, "address": address}
        | ({"secret": SECRET} if channel == "webhook" else {})
        for channel, several in addresses.items()
        for index, address in enumerate(several)
    ]
    monkeypatch.setenv("PHONE", recipients[0]["address"])
    recipients[0]["address"] = "${PHONE}"
    room.open(*recipients)
    fall = room.falls(pictured=True)
    shown = [room.error(recipient["name"]) for recipient in recipients]
    paths = ["/recipients", "/status", "/site", "/site/export", "/audit", "/../../metrics"]
    for path in [*paths, f"/incidents/{fall.id}/deliveries"]:
        shown.append(room.api.get(path).raise_for_status().text)
    room.close()
    shown += [caplog.text, *(str(file.read_bytes()) for file in data_dir.glob("floorwatch.db*"))]
    assert "cannot reach 'apprise 0': it answered HTTP 403" in caplog.text
    assert not [text for text in shown if "hunter2" in text or SECRET[6:] in text]


def test_only_an_admin_sends_a_test(room, receiver):
    room.open(receiver.webhook())
    asked = {"url": "/recipients/test", "json": {"name": "Nurse call"}}
    assert room.client("operator").post(**asked).status_code == 403
    assert room.client("viewer").get("/recipients").status_code == 200
    assert receiver.requests == []
    assert room.api.post("/recipients/test", json={"name": "Nobody"}).status_code == 404
    assert room.api.get("/incidents/none/deliveries").status_code == 404
