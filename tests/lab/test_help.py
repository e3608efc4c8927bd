import os
import subprocess
import sys
import tomllib

import pytest

from tests.terminal import ROOT


def test_the_version_is_the_projects(cli):
    assert (
        cli("--version").stdout == f"lab {tomllib.loads((ROOT / 'pyproject.toml').read_text())['project']['version']}\n"
    )


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("lab se", {"search"}),
        ("lab run tr", {"train.csv"}),
        ("lab run train.csv --ex", {"--export"}),
        ("lab run train.csv --set impute=me", {"median", "mean"}),
        ("lab compare train.csv --vary models=linear,cat", {"linear,catboost"}),
    ],
)
def test_bash_completes_commands_files_options_and_values(typed, offered, tmp_path):
    (tmp_path / "train.csv").touch()
    script = f"""
        lab() {{ {sys.executable} -m lab "$@"; }}
        eval "$(lab --completion bash)"
        COMP_LINE='{typed}' COMP_POINT={len(typed)} COMP_WORDBREAKS=' =:'
        $(complete -p lab | sed -E 's/.*-F ([^ ]+).*/\\1/') lab
        printf '%s\\n' "${{COMPREPLY[@]}}"
    """
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    done = subprocess.run(["bash", "-c", script], cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert set(done.stdout.split()) == offered, done.stderr
