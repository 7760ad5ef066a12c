import pytest
from hypothesis import given
from hypothesis import strategies as st

from floorwatch_common.addresses import readings, redact, split_credentials, with_credentials

HOSTS = ["10.0.0.9/live", "cam.local:554/a/b?channel=1", "[fe80::1]:554/live", "cam/live", "cam"]
RAW = [
    "p@ss",
    "p#ss",
    "100%",
    "a/b",
    "a:b",
    "a?b",
    "123/456",
    "@#%/:",
    "p@s.s/w",
    "%ff",
    "a/b?c=d",
    "pä ß",
]


@pytest.mark.parametrize("host", HOSTS[:3])
@pytest.mark.parametrize("password", RAW)
def test_a_password_may_be_typed_raw(host, password):
    url = f"rtsp://admin:{password}@{host}"
    assert split_credentials(url) == (f"rtsp://{host}", "admin", password)
    assert redact(url) == f"rtsp://admin:***@{host}"


@given(st.text(min_size=1), st.text(min_size=1), st.sampled_from(HOSTS))
def test_encoded_credentials_come_back_as_they_went_in(user, password, host):
    url = with_credentials(f"rtsp://old:old@{host}", user, password)
    assert split_credentials(url) == (f"rtsp://{host}", user, password)


@pytest.mark.parametrize(
    "url",
    [
        "rtsp://10.0.0.9:554/live@2",
        "rtsp://cam/live@2",
        "http://cam:8080/video?user=me@mail.example",
        "clips/me@home.mp4",
        "",
    ],
)
def test_an_at_sign_after_the_host_is_no_password(url):
    assert split_credentials(url) == (url, "", "")


def test_an_at_sign_in_the_path_does_not_change_the_host():
    url = "rtsp://admin:pw@10.0.0.9/live@2?to=me@mail.example"
    assert split_credentials(url) == ("rtsp://10.0.0.9/live@2?to=me@mail.example", "admin", "pw")


def test_a_password_that_looks_encoded_has_two_readings():
    assert readings("rtsp://u:a%41@cam") == ["rtsp://u:aA@cam", "rtsp://u:a%2541@cam"]
    assert readings("rtsp://u:a@b@cam") == ["rtsp://u:a%40b@cam"]


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        ("http://cam/v?usr=a&pwd=s3&cret&channel=2", "http://cam/v?usr=***&pwd=***&***&channel=2"),
        ("http://cam/v?czNjcmV0==", "http://cam/v?***"),
        ("rtsp://cam/user=a_password=s3?cret_x=1", "rtsp://cam/user=a_password=***"),
        ("https://s3cret@cam/v", "https://***@cam/v"),
        ("rtsp:/admin:s3cret@cam/v", "rtsp:/admin:***@cam/v"),
        ("admin:s3cret@10.0.0.9/v", "admin:***@10.0.0.9/v"),
        (r"C:\clips\me@home.mp4", r"C:\clips\me@home.mp4"),
        ("/dev/video0", "/dev/video0"),
    ],
)
def test_secrets_are_hidden_wherever_they_are(url, shown):
    assert redact(url) == shown
