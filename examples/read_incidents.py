"""Prints floorwatch's incidents from Kafka, and says so when floorwatch falls silent.

    pip install kafka-python
    python examples/read_incidents.py localhost:9092 [--group NAME] [SETTING=VALUE ...]

A setting is any of KafkaConsumer's, such as security_protocol=SASL_SSL, sasl_plain_username=me or
sasl_mechanism=SCRAM-SHA-512. The password is read from KAFKA_PASSWORD.
"""

import argparse
import json
import os
import time
from contextlib import closing, suppress

from kafka import KafkaConsumer

TOPIC = "floorwatch.incidents.v1"
SILENT_S = 30  # Three heartbeats.


def describe(event: dict, revisions: dict[str, int]) -> str | None:
    """None for what needs no word: a heartbeat, or a revision that has been seen."""
    if event["type"] == "floorwatch.heartbeat":
        return None
    if event["revision"] <= revisions.get(event["subject"], 0):
        return None
    revisions[event["subject"]] = event["revision"]
    incident = event["data"]
    what = f"{incident['severity']} {incident.get('fault', incident['type'])}"
    where = incident["place"] or incident["camera_id"]
    drill = "DRILL " if event["drill"] else ""
    return f"{event['time']} {event['id']} {event['type']}: {drill}{what} at {where}"


def follow(consumer: KafkaConsumer, silent_s: float) -> None:
    revisions: dict[str, int] = {}  # Keep these with whatever you do about an incident.
    heard_s = time.monotonic()
    while True:
        for records in consumer.poll(timeout_ms=500).values():
            heard_s = time.monotonic()
            for record in records:
                if line := describe(json.loads(record.value), revisions):
                    print(line, flush=True)
        if time.monotonic() - heard_s > silent_s:
            heard_s = time.monotonic()
            print("floorwatch is silent: nobody is being warned through Kafka", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("servers", help="HOST:PORT, or several with commas")
    parser.add_argument("settings", nargs="*", metavar="SETTING=VALUE")
    parser.add_argument("--group", help="a consumer group, which carries on where it stopped")
    parser.add_argument("--silent-s", type=float, default=SILENT_S)
    options = parser.parse_intermixed_args()
    given = (setting.partition("=")[::2] for setting in options.settings)
    consumer = KafkaConsumer(
        TOPIC,
        bootstrap_servers=options.servers.split(","),
        group_id=options.group,
        auto_offset_reset="earliest",
        sasl_plain_password=os.environ.get("KAFKA_PASSWORD"),
        **{name: int(value) if value.isdigit() else value for name, value in given},
    )
    with closing(consumer), suppress(KeyboardInterrupt):
        follow(consumer, options.silent_s)


if __name__ == "__main__":
    main()
