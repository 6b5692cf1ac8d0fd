import os
from dataclasses import asdict

import pytest
from typer.testing import CliRunner

from betahat.api.cpus import usable_cpus
from betahat.api.settings import Settings
from betahat.cli import app
from betahat.core import budget
from tests.support import ROOT


def test_the_defaults_are_private_and_are_the_cores():
    settings = Settings()
    assert (settings.host, settings.api_keys, settings.cors_origins) == ("127.0.0.1", None, [])
    assert settings.for_core() == budget.Limits()


@pytest.mark.parametrize("name", asdict(budget.Limits()))
def test_each_limit_of_the_core_is_a_variable(monkeypatch, name):
    monkeypatch.setenv(f"BETAHAT_{name.upper()}", "7")
    assert getattr(Settings().for_core(), name) == 7


def test_every_setting_is_in_the_manual():
    manual = (ROOT / "docs" / "operations.md").read_text()
    assert [name for name in Settings.model_fields if f"`{name}`" not in manual] == []


@pytest.mark.parametrize(
    ("name", "value"),
    [("BETAHAT_WORKERS", "0"), ("BETAHAT_DEADLINE_SECONDS", "inf"), ("BETAHAT_API_KEYS", " , ")],
)
def test_a_bad_setting_stops_the_service_and_is_named(name, value):
    result = CliRunner().invoke(app, ["serve"], env={name: value})
    assert result.exit_code == 2
    assert result.stderr.startswith(f"{name}: ")


@pytest.mark.parametrize(
    ("files", "cpus"),
    [
        ({}, 8),
        ({"cpu.max": "max 100000\n"}, 8),
        ({"cpu.max": "250000 100000\n"}, 3),
        ({"cpu.max": "10000 100000\n"}, 1),
        ({"cpu.max": "1600000 100000\n"}, 8),
        ({"cpu/cpu.cfs_quota_us": "200000\n", "cpu/cpu.cfs_period_us": "100000\n"}, 2),
        ({"cpu/cpu.cfs_quota_us": "-1\n", "cpu/cpu.cfs_period_us": "100000\n"}, 8),
    ],
)
def test_the_cpu_count_follows_the_containers_quota(monkeypatch, tmp_path, files, cpus):
    monkeypatch.setattr(os, "sched_getaffinity", lambda pid: set(range(8)), raising=False)
    (tmp_path / "cpu").mkdir()
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    assert usable_cpus(tmp_path) == cpus
