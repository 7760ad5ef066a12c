import shutil
import ssl
import subprocess

import httpx
import pytest
from websockets.exceptions import InvalidStatus

from floorwatch_alerts.exposure import Exposure
from floorwatch_common.errors import UserError
from tests.alerts.shift import PASSWORD, Shift, fall, hear
from tests.cli.commands import floorwatch


@pytest.fixture
def staffed(shift, quick_hashes):
    for role in ("operator", "admin"):
        shift.post("/users", name=role, role=role, password=PASSWORD)
    return shift


def log_in(client, name="operator", password=PASSWORD, **headers):
    return client.post("/session", json={"name": name, "password": password}, headers=headers)


def test_the_link_makes_the_first_admin_once_and_only_hashes_are_stored(data_dir):
    with Shift(data_dir) as shift:
        browser, token = shift.client(), shift.desk.setup_link.rpartition("/")[2]
        first = {"token": token, "name": "Chief", "password": PASSWORD}
        assert browser.get("/setup").json() == {"needed": True}
        assert browser.post("/setup", json=first | {"token": ""}).status_code == 403
        assert "10 char" in browser.post("/setup", json=first | {"password": "short"}).text
        made = browser.post("/setup", json=first)
        assert "HttpOnly" in made.headers["set-cookie"]
        assert browser.get("/session").json() == made.json()
        assert browser.post("/setup", json=first | {"name": "Other"}).status_code == 403
        [cookie] = browser.cookies.values()
        bearer = shift.post("/tokens", name="pager", role="viewer")["token"]
    with Shift(data_dir) as shift:
        assert shift.desk.setup_link is None
        assert log_in(shift.client(), "chief ").json()["name"] == "Chief"
        again = shift.client().get(
            "/users", headers={"Cookie": f"{shift.desk.cookie_name}={cookie}"}
        )
        assert again.json()["items"] == [{"name": "Chief", "role": "admin"}]
    stored = "".join(path.read_text("latin-1") for path in data_dir.iterdir())
    assert "$argon2id$v=19$m=65536" in stored
    assert not [secret for secret in (PASSWORD, cookie, bearer, token) if secret in stored]


def test_an_admin_made_any_other_way_ends_the_link(staffed):
    assert staffed.desk.setup_link is None


def test_wrong_passwords_are_throttled_without_locking_out_other_machines(staffed):
    browser, elsewhere = staffed.client(), {"X-Forwarded-For": "127.0.0.2"}
    assert [log_in(browser, password="guess").status_code for _ in range(6)] == [401] * 5 + [429]
    assert log_in(browser).headers["retry-after"] == "300"
    assert log_in(browser, **elsewhere).is_success
    staffed.passes(300)
    assert log_in(browser).is_success
    guesses = [log_in(browser, f"secret {number}").status_code for number in range(21)]
    assert guesses == [401] * 20 + [429]
    refusals = staffed.api.get("/audit?action=refused_login").text
    assert "operator, from 127.0.0.1" in refusals
    assert "secret" not in refusals


def test_a_cookie_acts_only_with_its_csrf_token_and_from_our_own_pages(staffed):
    browser, path = staffed.raises(fall()).browser("operator"), "/incidents/i1/acknowledge"
    anothers = staffed.browser("admin").headers["X-CSRF-Token"]
    forgeries = [{"X-CSRF-Token": ""}, {"X-CSRF-Token": anothers}]
    forgeries += [{"Origin": origin} for origin in ("null", "http://127.0.0.1:1", "https://a.test")]
    assert [browser.post(path, headers=each).status_code for each in forgeries] == [403] * 5
    assert log_in(staffed.client(), Origin="https://a.test").status_code == 403
    assert staffed.latest()["state"] == "unacknowledged"
    done = browser.post(path, headers={"Origin": staffed.desk.url})
    assert done.json()["acknowledged_by"] == "operator"


def test_the_websocket_takes_a_cookie_only_from_our_own_pages(staffed):
    [(name, value)] = staffed.raises(fall()).browser("operator").cookies.items()
    cookie = {"Cookie": f"{name}={value}"}
    with staffed.listen(headers=cookie, origin=staffed.desk.url) as websocket:
        assert hear(websocket)["id"] == "i1"
    with pytest.raises(InvalidStatus, match="403"):
        staffed.listen(headers=cookie, origin="https://a.test").__enter__()


def test_a_session_lasts_while_it_is_used_and_lapses_when_idle(staffed):
    browser = staffed.browser("operator")
    for hours, status in [(11, 200), (11, 200), (12, 401)]:
        staffed.passes(hours * 3600)
        assert browser.get("/session").status_code == status
        staffed.get("/audit")


def test_logging_out_a_new_password_or_a_new_role_takes_effect_at_once(staffed):
    here, there, leaving = (staffed.browser("operator") for _ in range(3))
    cookies = dict(leaving.cookies)
    leaving.delete("/session")
    leaving.cookies.update(cookies)
    assert [each.get("/queue").status_code for each in (there, leaving)] == [200, 401]
    new = {"current": "wrong", "password": "a newer password"}
    assert here.put("/session/password", json=new).status_code == 422
    renewed = here.put("/session/password", json=new | {"current": PASSWORD}).json()
    here.headers["X-CSRF-Token"] = renewed["csrf_token"]
    assert [each.post("/drills").status_code for each in (here, there)] == [201, 401]
    staffed.patch("/users/operator", role="viewer")
    assert here.post("/drills").status_code == 403
    staffed.api.delete("/users/operator")
    assert here.get("/queue").status_code == 401


def test_the_only_admin_stays_and_no_name_can_pass_for_another(staffed):
    assert staffed.api.delete("/users/admin").status_code == 409
    assert staffed.api.patch("/users/admin", json={"role": "viewer"}).status_code == 409
    user = {"role": "viewer", "password": PASSWORD}
    for name, status in [("ADMIN", 409), ("floorwatch", 422), ("token:owner", 422), ("..", 422)]:
        assert staffed.api.post("/users", json=user | {"name": name}).status_code == status


def test_token_create_prints_a_token_that_works_at_once_and_nothing_else(shift):
    run = floorwatch("token", "create", "--role", "operator", "--name", "pager")
    [token] = run.stdout.splitlines()
    assert run.stderr == ""
    session = shift.client(token).get("/session").json()
    assert (session["name"], session["role"]) == ("token:pager", "operator")
    assert shift.get("/audit")["items"][0]["action"] == "created_token"


@pytest.mark.parametrize(
    ("exposure", "cause"),
    [
        (Exposure(host="0.0.0.0"), "needs HTTPS"),
        (Exposure(url="http://falls.test"), "--url is https://"),
        (Exposure(proxies=["*"]), "not an IP address"),
        (Exposure(certificate="absent.pem"), "absent.pem: No such file"),
        (Exposure(certificate=__file__), "not a PEM certificate"),
    ],
)
def test_an_unsafe_or_broken_way_to_serve_is_refused(exposure, cause):
    with pytest.raises(UserError, match=cause):
        exposure.check()


def test_behind_a_proxy_other_machines_must_have_come_over_https(data_dir, quick_hashes):
    with Shift(data_dir, exposure=Exposure(url="https://Falls.test/")) as shift:
        assert shift.desk.setup_link.startswith("https://falls.test/#/welcome/")
        shift.post("/users", name="operator", role="operator", password=PASSWORD)
        relayed = {"X-Forwarded-For": "192.0.2.7", "Origin": "https://falls.test"}
        assert "must use HTTPS" in log_in(shift.client(), **relayed).json()["detail"]
        secure = log_in(shift.client(), **relayed, **{"X-Forwarded-Proto": "https"})
        assert "Secure" in secure.headers["set-cookie"]


@pytest.mark.skipif(not shutil.which("openssl"), reason="openssl must be on PATH")
def test_it_serves_https_with_its_own_certificate(data_dir, tmp_path):
    certificate, key = tmp_path / "cert.pem", tmp_path / "key.pem"
    make = (
        "openssl req -x509 -newkey ed25519 -nodes -subj /CN=a -addext subjectAltName=IP:127.0.0.1"
    )
    subprocess.run([*make.split(), "-out", certificate, "-keyout", key], check=True)
    with Shift(data_dir, exposure=Exposure(certificate=certificate, key=key)) as shift:
        trusting = ssl.create_default_context(cafile=certificate)
        assert shift.desk.url.startswith("https://")
        assert httpx.get(f"{shift.desk.url}/healthz", verify=trusting, trust_env=False).is_success


def test_a_body_over_the_limit_is_refused_even_before_a_login(shift):
    for content in (b" " * 2**21 + b"{}", iter([b" " * 2**20] * 2 + [b"{}"])):
        assert shift.client().post("/session", content=content).status_code == 413
