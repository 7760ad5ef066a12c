def test_a_runaway_script_is_slowed_and_the_operator_beside_it_is_not(shift, monkeypatch):
    monkeypatch.setattr("floorwatch_alerts.guard.MAX_REQUESTS", 5)
    monkeypatch.setattr("floorwatch_alerts.guard.WINDOW_S", 3600)
    script, operator = shift.holder("viewer"), shift.holder("operator")
    replies = [script.get("/incidents") for _ in range(6)]
    assert [reply.status_code for reply in replies] == [200] * 5 + [429]
    assert "limit of 5 requests" in replies[-1].json()["detail"]
    assert 0 < int(replies[-1].headers["Retry-After"]) <= 3600
    assert operator.get("/incidents").is_success
