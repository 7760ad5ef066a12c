import json
import re
import subprocess
import time

from tests.delivery.room import CAMERAS, JPEG
from tests.delivery.servers import eventually


def test_home_assistant_finds_sensors_that_follow_a_fall(room, broker):
    broker.start()
    heard = broker.listen()
    room.open(broker.recipient())
    heard.shows("floorwatch/status", b"online")
    sensors = heard.sensors()
    hall, yard = (
        sensors[f"Alarm at {name}"]["state_topic"] for name in ("Hall (hall)", "Yard (yard)")
    )
    assert {sensor["availability_topic"] for sensor in sensors.values()} == {"floorwatch/status"}

    fall = room.falls(pictured=True)
    heard.shows(hall, b"ON")
    heard.shows(sensors["Snapshot"]["image_topic"], JPEG)
    assert (heard.now()[sensors["Alarm"]["state_topic"]], heard.now()[yard]) == (b"ON", b"OFF")

    room.sees(fall, end_s=time.time())
    heard.shows(hall, b"OFF")
    events = eventually(lambda: len(told := heard.on("floorwatch/incidents")) == 2 and told)
    assert [json.loads(each)["type"] for each in events] == ["incident.raised", "incident.ended"]


def test_sensors_are_retained_and_pictures_are_not(room, broker):
    broker.start()
    room.open(broker.recipient(prefix="/sites/north"))
    room.settled(room.falls(pictured=True))
    room.close()
    late = broker.listen()
    late.shows("sites/north/status", b"offline")
    late.shows("sites/north/camera/hall", b"ON")
    eventually(lambda: len(late.sensors()) == 5)
    assert not late.on("sites/north/snapshot") + late.on("sites/north/incidents")


def test_a_drill_turns_on_only_its_own_sensor(room, broker):
    broker.start()
    heard = broker.listen()
    room.open(broker.recipient())
    room.falls(drill=True, pictured=True)
    heard.shows("floorwatch/drill", b"ON")
    heard.shows("floorwatch/drills/snapshot", JPEG)
    assert json.loads(heard.on("floorwatch/drills")[0])["type"] == "drill.raised"
    assert set(heard.on("floorwatch/alarm") + heard.on("floorwatch/camera/hall")) == {b"OFF"}
    assert not heard.on("floorwatch/incidents") + heard.on("floorwatch/snapshot")


def test_any_camera_name_makes_one_plain_topic(room, broker):
    names = ["a/b", "a+b", "a#b", "a_b", "$SYS", "廊下", "{{ x }}", "../status"]
    broker.start()
    heard = broker.listen()
    room.open(broker.recipient(), cameras=[{"id": name, "source": "a.mp4"} for name in names])
    heard.shows("floorwatch/status", b"online")
    topics = [heard.sensors()[f"Alarm at {name}"]["state_topic"] for name in names]
    assert len(set(topics)) == len(names)
    assert all(re.fullmatch(r"floorwatch/camera/[A-Za-z0-9_-]+", topic) for topic in topics)
    room.falls(camera_id="a#b")
    heard.shows(topics[2], b"ON")


def test_the_sensor_of_a_camera_that_has_gone_is_erased(room, broker):
    broker.start()
    heard = broker.listen()
    room.open(broker.recipient())
    eventually(lambda: "Alarm at Yard (yard)" in heard.sensors())
    room.close()
    room.open(broker.recipient(), cameras=CAMERAS[:1])
    eventually(lambda: "Alarm at Yard (yard)" not in heard.sensors())
    assert "Alarm at Hall (hall)" in heard.sensors()


def test_a_broker_that_restarts_is_noticed_and_caught_up(room, broker):
    broker.start()
    room.open(broker.recipient())
    eventually(lambda: room.recipient("Home")["state"] == "ok")
    broker.close()
    assert room.error("Home") == "connection refused"  # Before any alarm needs it.
    fall = room.falls()
    broker.start()
    assert room.settled(fall) == [("raised", "sent")]
    heard = broker.listen()
    heard.shows("floorwatch/alarm", b"ON")
    eventually(lambda: len(heard.sensors()) == 5)


def test_a_login_is_used_and_a_refusal_is_shown(room, broker):
    passwords, rights = broker.folder / "passwords", broker.folder / "rights"
    subprocess.run(["mosquitto_passwd", "-b", "-c", passwords, "desk", "p@ss/w#rd"], check=True)
    rights.write_text("user desk\ntopic readwrite floorwatch/#\n")
    broker.start(f"password_file {passwords}\nacl_file {rights}")
    room.open(
        broker.recipient("desk:p@ss/w#rd@"),
        broker.recipient("desk:wrong@", name="Wrong password"),
        broker.recipient("desk:p@ss/w#rd@", "/other", name="Wrong topic"),
    )
    assert room.tests("Home")["sent"]
    assert room.error("Wrong password") == "the broker answered: not authorized"
    assert room.error("Wrong topic") == "the broker answered: not authorized"


def test_the_late_will_of_an_earlier_connection_is_put_right(room, broker):
    broker.start()
    heard = broker.listen()
    room.open(broker.recipient())
    heard.shows("floorwatch/status", b"online")
    broker.publish("floorwatch/status", b"offline")
    eventually(lambda: heard.on("floorwatch/status") == [b"online", b"offline", b"online"])
