"""`serve teacher`: teaches the cameras, and hands their students to the detectors. Run one."""

from floorwatch.cluster import topics
from floorwatch.cluster.replica import Replica
from floorwatch.folders import data_dir
from floorwatch.school.service import School
from floorwatch.school.stage import schooling


def serve(replica: Replica) -> None:
    if not replica.await_site():
        return
    with schooling(School(data_dir(), replica.site), replica.kafka.publish) as inbox:
        replica.listen(lambda heard: inbox.put(heard) if type(heard) in School.consumes else None)
        replica.follow(topics.EVENTS)
        replica.follow(topics.SAMPLES)
        replica.ready_when(lambda: True)
        replica.stop.wait()
