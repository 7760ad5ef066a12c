from benchmarks import soak


def test_hours_of_falls_are_each_stored_and_leave_nothing_behind(tmp_path):
    _, settled, *_, last = soak.week(tmp_path, hours=6)
    assert last.memory_mb < settled.memory_mb + 20
    assert last.threads <= settled.threads + 1
    assert last.file_handles <= settled.file_handles + 3
