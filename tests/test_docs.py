"""The examples in the README and the docs run, and their links lead somewhere."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
DOCUMENTED_URL = "http://127.0.0.1:8000"
#: A refusal then fails the example, although curl by itself would exit with 0.
STRICT_SHELL = 'set -eo pipefail\ncurl() { command curl --noproxy "*" --fail-with-body "$@"; }\n'


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


def commands(page):
    runnable = ("curl", "betahat run", "betahat report")
    return [block for block in blocks(page, "sh") if block.startswith(runnable)]


def name_of(page):
    return str(page.relative_to(ROOT))


@pytest.mark.parametrize(
    "page", [p for p in PAGES if commands(p) or blocks(p, "python")], ids=name_of
)
def test_the_examples_run(page, server_url, tmp_path):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    scripts = [["bash", "-c", STRICT_SHELL + block] for block in commands(page)]
    if code := blocks(page, "python"):
        scripts.append([sys.executable, "-c", "\n".join(code)])
    for *program, script in scripts:
        result = subprocess.run(
            [*program, script.replace(DOCUMENTED_URL, server_url)],
            cwd=tmp_path,
            env=os.environ | {"PATH": path, "NO_PROXY": "127.0.0.1"},
            capture_output=True,
            text=True,
            check=False,
        )
        assert result.returncode == 0, f"{script}\n{result.stdout[-500:]}\n{result.stderr[-1500:]}"


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_the_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.DOTALL)
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]
