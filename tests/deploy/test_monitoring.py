import json
import shutil
from datetime import datetime

import pytest
from prometheus_client import REGISTRY

from floorwatch_alerts import delay
from floorwatch_common.v1.incident_pb2 import Change, Incident
from tests.cli.commands import floorwatch
from tests.deploy.kubernetes import CHART
from tests.deploy.programs import ROOT, output_of
from tests.deploy.queries import dashboard_queries


def test_the_alert_rules_fire_for_each_fault_and_not_for_a_site_that_is_well():
    assert "SUCCESS" in output_of("promtool", "test", "rules", ROOT / "tests/deploy/rules.test.yml")


def test_prometheus_takes_composes_settings_and_the_rules(tmp_path):
    shutil.copy(CHART / "files/rules.yml", tmp_path)
    settings = shutil.copy(ROOT / "deploy/compose/prometheus.yml", tmp_path)
    assert "rules found" in output_of("promtool", "check", "config", settings)


def test_the_dashboards_queries_are_promql(tmp_path):
    rules = [{"record": f"panel_{n}", "expr": query} for n, query in enumerate(dashboard_queries())]
    (tmp_path / "panels.yml").write_text(json.dumps({"groups": [{"name": "all", "rules": rules}]}))
    assert f"{len(rules)} rules" in output_of("promtool", "check", "rules", tmp_path / "panels.yml")


def test_warning_delay_runs_from_the_deciding_frame_and_counts_alarms_only():
    before_s = REGISTRY.get_sample_value("floorwatch_warning_delay_seconds_sum")
    for event, drill in (("raised", False), ("raised", True), ("acknowledged", False)):
        delay.measure(
            Change(event=event, time_s=102, incident=Incident(updated_s=100, drill=drill))
        )
    after_s = REGISTRY.get_sample_value("floorwatch_warning_delay_seconds_sum")
    assert after_s - before_s == pytest.approx(2)


def test_with_json_logs_even_a_refusal_to_start_is_one_line_of_json(monkeypatch, tmp_path):
    monkeypatch.setenv("FLOORWATCH_LOG_FORMAT", "JSON")
    entry = json.loads(floorwatch("run", "--site", tmp_path / 'a "site".yaml').stderr)
    assert entry["level"] == "error" and 'a "site".yaml' in entry["message"]
    assert datetime.fromisoformat(entry["time"]).tzinfo


def test_an_unknown_log_format_is_named(monkeypatch):
    monkeypatch.setenv("FLOORWATCH_LOG_FORMAT", "xml")
    assert "is xml: give text or json" in floorwatch("--version").stderr
