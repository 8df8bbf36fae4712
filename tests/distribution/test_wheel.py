import json
import subprocess
import sys
import zipfile

import pytest

from support import ROOT, cli


@pytest.mark.slow
def test_the_wheel_carries_all_that_a_run_needs(tmp_path):
    command = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", tmp_path, ROOT]
    subprocess.run(command, check=True, capture_output=True)
    [wheel] = tmp_path.glob("*.whl")
    site = tmp_path / "site"
    with zipfile.ZipFile(wheel) as archive:
        assert not [name for name in archive.namelist() if name.endswith((".pyc", ".tflite"))]
        archive.extractall(site)
    # The marker shows that the run used the wheel's files and not the checkout's.
    target = site / "kbench/data/targets/iss.toml"
    target.write_text('name = "from-wheel"\n' + target.read_text())
    done = cli("run", "--profile", "ad", "--json", "-", env={"PYTHONPATH": str(site)})
    result = json.loads(done.stdout)
    assert (result["target"], result["outputs"]) == ("from-wheel", "match")
