import os
import sysconfig
import zipfile
from pathlib import Path

from hatchling.build import build_wheel

TOP_LEVEL = {"covenant", "_pdks_launcher.py", "pdks_covenant"}


def test_the_wheel_works_outside_the_checkout(project, monkeypatch):
    monkeypatch.chdir(Path(__file__).parent.parent)
    with zipfile.ZipFile(project.folder / build_wheel(str(project.folder))) as wheel:
        wheel.extractall(project.folder / "site")
        assert {name.partition("/")[0].partition("-")[0] for name in wheel.namelist()} == TOP_LEVEL
        assert "covenant/py.typed" in wheel.namelist()
    # Without `site`, the dependencies are found but the editable install of this checkout is not.
    path = os.pathsep.join([str(project.folder / "site"), sysconfig.get_path("purelib")])
    script = "pdks='python -S -m covenant'; $pdks init git && $pdks init claude-code && $pdks test && $pdks docs"
    result = project.run(script, PYTHONPATH=path)
    assert result.exit == 0, result.said
    assert f"{project.folder}/site/covenant/_data/schema/polydeukes.schema.json" in result.out
