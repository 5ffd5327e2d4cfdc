"""Coverage-guided fuzzing of one parser: `python bench/fuzz.py TARGET [SECONDS]`. It needs `pip install atheris`."""

import os
import sys
import tempfile
from pathlib import Path

import atheris

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tests"))
with atheris.instrument_imports(include=["covenant"]):
    import importlib
    import pkgutil

    import fuzzing

    import covenant

    for module in pkgutil.walk_packages(covenant.__path__, "covenant."):
        if module.name.split(".")[1] in ("shell", "hosts", "policy"):
            importlib.import_module(module.name)


def main(target, seconds="60"):
    folder = Path(tempfile.mkdtemp(prefix=f"fuzz-{target}-"))
    for name, text in {
        **fuzzing.FILES,
        **{f"../corpus/{n}": seed for n, seed in enumerate(fuzzing.SEEDS[target])},
    }.items():
        path = Path(os.path.normpath(folder / "project" / name))
        path.parent.mkdir(exist_ok=True)
        path.write_text(text)
    os.chdir(folder / "project")
    options = [f"-max_total_time={seconds}", "-timeout=10", "-rss_limit_mb=1000", f"-artifact_prefix={folder}/"]
    atheris.Setup([sys.argv[0], *options, f"{folder}/corpus"], lambda data: fuzzing.run(target, data, os.getcwd()))
    atheris.Fuzz()


if __name__ == "__main__":
    if not sys.argv[1:] or sys.argv[1] not in fuzzing.TARGETS:
        sys.exit(f"{__doc__}\nTargets: {', '.join(fuzzing.TARGETS)}")
    main(*sys.argv[1:])
