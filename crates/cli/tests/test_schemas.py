"""Holds the shipped JSON Schemas against files, as an editor would."""

import json
from pathlib import Path

import pytest
import yaml
from jsonschema import Draft7Validator

CONFIG = Path(__file__).parents[3] / "config"
ROBOT = "robots: [{name: a, start: [0, 0]}]\n"


def errors(kind, text):
    schema = json.loads((CONFIG / f"schemas/{kind}.json").read_text())
    Draft7Validator.check_schema(schema)
    return [error.message for error in Draft7Validator(schema).iter_errors(yaml.safe_load(text))]


@pytest.mark.parametrize("kind", ["scenario", "fleet"])
def test_shipped_files_pass(kind):
    files = list(CONFIG.glob(f"{kind}s/*.yaml"))
    assert files
    assert {file.name: errors(kind, file.read_text()) for file in files} == {file.name: [] for file in files}


@pytest.mark.parametrize(
    ("kind", "right", "part", "wrong"),
    [
        ("scenario", ROBOT + "time_limit: 5", "time_limit", "time_limt"),
        ("scenario", ROBOT + "time_limit: 5", "5", "-5"),
        ("scenario", ROBOT + "model: burger", "burger", "burgr"),
        ("scenario", ROBOT + "network: {loss: 0.2}", "0.2", "20"),
        ("scenario", ROBOT + "faults: [{kind: dead, at: 1, robot: a}]", "dead", "died"),
        ("scenario", ROBOT, "name: a", "name: my robot"),
        ("scenario", ROBOT, "[0, 0]", "[0]"),
        ("scenario", "robots: [{name: a, start: [0, 0], goals: [[1, 2]]}]", "[[1, 2]]", "[1, 2]"),
        ("fleet", "map: m.yaml\nfleet: [{name: a, base: burger, start: [0, 0, 0]}]", "0, 0, 0", "0, 0"),
        ("fleet", "map: m.yaml\nfleet: [{name: a, base: burger, start: [0, 0, 0]}]", "burger", "roomba"),
        ("fleet", "map: m.yaml\nfleet: [{name: a, base: burger, start: [0, 0, 0]}]", "map: m.yaml", ""),
    ],
)
def test_a_mistake_is_found(kind, right, part, wrong):
    assert not errors(kind, right)
    assert errors(kind, right.replace(part, wrong))
