"""Game systems that are installed for one process only, through its PYTHONPATH."""

import os
import subprocess
import sys
import zipfile

from tests.support import ROOT

YEAR_ZERO = {"kind": "example.year-zero", "base": 3, "skill": 2, "gear": 1}
CARDS = {"kind": "test.cards", "cards": 2}
IRON = {"kind": "test.iron", "stat": 2}


def install_example(folder):
    """Build and unpack examples/year-zero. Returns the variables under which it is installed."""
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder]
    subprocess.run(build, cwd=ROOT / "examples/year-zero", check=True, capture_output=True)
    with zipfile.ZipFile(next(folder.glob("*.whl"))) as wheel:
        wheel.extractall(folder / "site")
    return _on_the_path(folder / "site")


def install(folder, entry_points, **modules):
    """`entry_points` gives each kind's module, and `modules` the source of any that are new."""
    (info := folder / "plugins-1.dist-info").mkdir(parents=True)
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: plugins\nVersion: 1\n")
    lines = [f"{kind} = {module}" for kind, module in entry_points.items()]
    (info / "entry_points.txt").write_text("\n".join(["[rollseal.systems]", *lines]))
    for name, source in modules.items():
        (folder / f"{name}.py").write_text(source)
    return _on_the_path(folder, ROOT)


def _on_the_path(*folders):
    inherited = os.environ.get("PYTHONPATH", "").split(os.pathsep)
    return {"PYTHONPATH": os.pathsep.join(filter(None, [*map(str, folders), *inherited]))}


def install_themed(folder):
    return install(
        folder,
        dict.fromkeys([CARDS["kind"], IRON["kind"], "test.momentum"], "tests.support.themed"),
    )


def install_awkward(folder):
    return install(folder, dict.fromkeys(["test.awkward", "test.revised"], "tests.support.awkward"))
