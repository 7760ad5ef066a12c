"""The whole API, with the routes of delivery, media and the console."""

import json
import os
import re
from contextlib import suppress

import pytest
import requests
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis.errors import Unsatisfiable
from schemathesis.checks import not_a_server_error
from schemathesis.core.control import SkipTest
from schemathesis.specs.openapi.checks import response_schema_conformance
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from floorwatch import console
from floorwatch.pictures import Pictures
from floorwatch_alerts import delivery
from floorwatch_alerts.accounts import ROLES
from floorwatch_common.bus import Bus, Inbox
from floorwatch_common.errors import UserError
from tests.alerts.shift import Shift, fall

EXAMPLES = int(os.environ.get("FLOORWATCH_FUZZ_EXAMPLES", 5))  # Valid ones, and as many invalid.
PUBLIC = {"GET /", "GET /console/x", "GET /healthz"}
PUBLIC |= {"GET /api/v1/setup", "POST /api/v1/setup", "POST /api/v1/session"}
ADMIN = re.compile(
    r"\w+ /api/v1/(site|users|tokens|audit|calibration|recipients/test)|(PUT|DELETE) .*/plan"
)
VIEWER = re.compile(r"(GET|HEAD|WS) (?!.*/export$)|\w+ /api/v1/session|POST .*/webrtc")


@pytest.fixture
def whole(data_dir):
    parts = delivery.attach, Pictures(Bus(), Inbox("frames", lossy=True)).attach, console.attach
    with Shift(data_dir, parts=parts) as shift:
        yield shift


def every_route(routes, prefix=""):
    for route in routes:
        if included := getattr(route, "original_router", None):
            yield from every_route(included.routes, prefix + route.include_context.prefix)
        else:
            path = re.sub(r"\{.*?\}", "x", prefix + route.path)
            yield from (f"{method} {path}" for method in getattr(route, "methods", ["WS"]))


def least_role(route):
    return "admin" if ADMIN.match(route) else "viewer" if VIEWER.match(route) else "operator"


def refusal(route, client, url):
    """401, 403, or None for a caller who is let in."""
    method, path = route.split()
    if method == "WS":
        headers = {"Authorization": client.headers.get("Authorization", "None")}
        try:
            with connect(url.replace("http", "ws") + path, additional_headers=headers, proxy=None):
                return None
        except InvalidStatus as refused:
            status = refused.response.status_code
    else:
        reply = client.request(method, url + path)
        assert reply.status_code < 500, route
        status = reply.status_code
    return status if status in (401, 403) else None


def test_every_route_lets_in_exactly_whom_it_should(whole):
    routes, url = set(every_route(whole.desk.app.routes)), whole.desk.url
    assert routes > PUBLIC | {"WS /api/v1/ws", "GET /api/v1/incidents/x/clip", "GET /metrics"}
    for stranger in whole.client(), whole.client("wrong"):
        assert {route for route in routes if refusal(route, stranger, url) != 401} == PUBLIC
    for rank, role in enumerate(ROLES):
        client = whole.holder(role)
        beyond = {route for route in routes - PUBLIC if ROLES.index(least_role(route)) > rank}
        answers = {route: refusal(route, client, url) for route in routes}
        assert answers == dict.fromkeys(routes) | dict.fromkeys(beyond, 403)


def test_schemathesis_finds_no_server_error_and_no_undescribed_reply(whole, quick_hashes):
    def connects_nowhere(new, old):
        if new.recipients or new.live_view != old.live_view:
            raise UserError("generated addresses are never contacted")

    whole.desk.check_site(connects_nowhere)
    whole.desk.probe = lambda camera: {"ok": False, "cause": "not tried"}
    described = whole.get("/openapi.json")
    operations = [
        each.ok() for each in schemathesis.openapi.from_dict(described).get_all_operations()
    ]
    assert len(operations) > 55
    for number, operation in enumerate(operations):
        whole.raises(fall(number))
        tried = [fuzz(whole, operation, mode, f"i{number}") for mode in schemathesis.GenerationMode]
        assert any(tried), operation.label


def fuzz(shift, operation, mode, incident_id):
    @settings(
        max_examples=EXAMPLES, suppress_health_check=list(HealthCheck), phases=[Phase.generate]
    )
    @given(operation.as_strategy(mode))
    def attempt(case):
        if len(str((case.path_parameters or {}).get("incident_id", ""))) % 3:
            case.path_parameters["incident_id"] = incident_id
        reply = case.call(base_url=shift.desk.url, headers=headers, session=session, timeout=60)
        statuses.append(reply.status_code)
        case.validate_response(reply, checks=[not_a_server_error, response_schema_conformance])

    statuses, headers = [], {"Authorization": shift.api.headers["Authorization"]}
    with requests.Session() as session, suppress(SkipTest, Unsatisfiable):
        session.trust_env = False
        attempt()
    return statuses


@pytest.mark.parametrize("odd", [r'"\ud800"', r'"a\u0000"', "1e999", "9" * 30, "[[]]", "{}"])
def test_no_odd_value_anywhere_is_a_server_error(whole, quick_hashes, odd):
    camera = {"id": "new", "source": "rtsp://c.test/a", "password": "a", "place": "a", "pin": None}
    user = {"name": "a", "password": "a long password"}
    calls = [
        ("POST", "/session", user),
        ("POST", "/setup", user | {"token": "a"}),
        ("POST", "/users", user | {"role": "viewer"}),
        ("POST", "/tokens", {"name": "a", "role": "viewer"}),
        ("POST", "/drills", {"camera_id": "hall"}),
        ("POST", "/incidents/i1/assign", {"assignee": "a"}),
        ("POST", "/incidents/i1/shelve", {"for_s": 9, "note": "a", "confirm": True}),
        ("POST", "/site/cameras", camera),
        ("POST", "/site/camera-test", camera),
        ("PATCH", "/site/cameras/hall", camera | {"id": "hall"}),
        ("PATCH", "/site", {"name": "a", "timezone": "UTC", "cameras": [], "storage": {}}),
        ("POST", "/site/import", {"name": "a", "timezone": "UTC", "alarms": {}}),
    ]
    whole.raises(fall())
    for method, path, body in calls:
        for name in body:
            content = json.dumps(body | {name: "ODD"}).replace('"ODD"', odd)
            headers = {"Content-Type": "application/json"}
            reply = whole.api.request(method, path, content=content, headers=headers)
            assert reply.status_code < 500, (path, content)
    assert whole.api.get("/site/export").is_success
    assert not whole.desk.faults()
