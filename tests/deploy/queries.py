"""What the dashboard and the alert rules ask of Prometheus."""

import json
import re

from ruamel.yaml import YAML

from tests.deploy.kubernetes import CHART


def dashboard_queries():
    panels = json.loads((CHART / "files/dashboard.json").read_text())["panels"]
    return [target["expr"] for panel in panels for target in panel["targets"]]


def rule_queries():
    groups = YAML(typ="safe").load(CHART / "files/rules.yml")["groups"]
    return [rule["expr"] for group in groups for rule in group["rules"]]


def metrics_asked_for():
    queries = " ".join([*dashboard_queries(), *rule_queries()])
    return set(re.findall(r"\b(?:floorwatch|process)_\w+", queries))
