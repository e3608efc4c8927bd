"""A whole job through a real sshd on loopback, with a connection that is cut in the middle of a run."""

import getpass
import os
import shlex
import shutil
import socket
import subprocess
from pathlib import Path

import joblib
import pandas as pd
import pytest

from tests.terminal import LAB, ROOT, RUN_ENDED, Terminal, left_after_three_seconds


@pytest.fixture
def ssh(tmp_path):
    """The words that connect, with keys made for this test alone."""
    if not (sshd := shutil.which("sshd", path="/usr/sbin:/usr/bin")) or not shutil.which("tmux"):
        pytest.skip("it needs sshd and tmux")
    if os.geteuid() == 0:
        Path("/run/sshd").mkdir(exist_ok=True)  # as root, sshd confines itself to this
    for name in ("host", "user"):
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", tmp_path / name], check=True)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    (tmp_path / "known").write_text(f"[127.0.0.1]:{port} {(tmp_path / 'host.pub').read_text()}")
    server = {"ListenAddress": f"127.0.0.1:{port}", "HostKey": tmp_path / "host", "PidFile": "none"}
    server |= {"AuthorizedKeysFile": tmp_path / "user.pub", "StrictModes": "no", "AuthenticationMethods": "publickey"}
    options = [f"-o{name}={value}" for name, value in (server | {"UsePAM": "no"}).items()]
    with subprocess.Popen([sshd, "-D", "-e", "-f", os.devnull, *options], stderr=subprocess.PIPE) as daemon:
        try:
            assert b"listening" in daemon.stderr.readline()
            client = [f"-oUserKnownHostsFile={tmp_path / 'known'}", "-oIdentitiesOnly=yes", "-i", tmp_path / "user"]
            yield ["ssh", "-F", os.devnull, "-tt", "-p", port, *client, f"{getpass.getuser()}@127.0.0.1"]
        finally:
            daemon.terminate()
            subprocess.run(["tmux", "-S", tmp_path / "tmux", "kill-server"], capture_output=True)  # after a failure


@pytest.mark.parametrize("in_tmux", [False, True], ids=["bare", "tmux"])
def test_a_job_goes_on_after_the_connection_is_cut(ssh, in_tmux, table_for, tmp_path):
    table_for("binary").to_csv(tmp_path / "train.csv", index=False)
    home = tmp_path / "home"

    def connected(*words):
        tmux = ["tmux", "-u", "-f", os.devnull, "-S", str(tmp_path / "tmux"), "new", "-As", "lab"] * in_tmux
        command = ["env", f"LAB_HOME={home}", f"PYTHONPATH={ROOT}", "LC_ALL=C.UTF-8", *tmux, *LAB, *words]
        return Terminal(*ssh, f"cd {tmp_path} && exec {shlex.join(command)}", size=(100, 30))

    with connected("train.csv", "--set=forest.n_estimators=400") as terminal:
        terminal.until("which column.*category")
        terminal.press("\r", RUN_ENDED)
        terminal.press(":impute: mean\r", f"Run 2 .*{RUN_ENDED}")
        terminal.press("b", "the baseline")
        terminal.press(":with forest\r", r"Run 3 .*fold [1-4]/5")
        terminal.child.kill(9)
    if not in_tmux:
        assert not left_after_three_seconds(home)
    with connected() as terminal:
        terminal.until(rf"train.csv.*‹ mean ›.*vs run 2 .*{RUN_ENDED}")
        terminal.press("e", "Export run 3 as")
        terminal.press("\r", "Exported run 3")
        terminal.press("p", "Predict the rows of")
        terminal.press("train.csv\r", "Write the predictions to")
        terminal.press("\r", "Wrote")
        terminal.child.send("q")
        assert terminal.ended() == 0
    assert not left_after_three_seconds(home)
    expected = joblib.load(tmp_path / "model.joblib").predict(table_for("binary"))
    assert pd.read_csv(tmp_path / "predictions.csv")["y"].tolist() == expected.tolist()
