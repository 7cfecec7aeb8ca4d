import os
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]


class Command:
    """The pirkit executable."""

    path = Path(os.environ.get("PIRKIT", ROOT / "build/pirkit")).resolve()
    # tests/platforms has a script for each platform that runs in an emulator.
    platform = path.name if path.parent.name == "platforms" else "native"

    def run(self, *words, **options):
        if words[:1] == ("view",) and self.platform == "windows":
            pytest.skip("Wine has no Graphviz")
        command = [self.path, *map(str, words)]
        return subprocess.run(command, capture_output=True, text=True, check=False, **options)

    def ok(self, *words, **options):
        """Standard output of a command that must succeed."""
        done = self.run(*words, **options)
        assert done.returncode == 0, done.stderr + done.stdout
        return done.stdout

    def fails(self, *words, status=1, **options):
        """The message of a command that must fail cleanly."""
        done = self.run(*words, **options)
        assert done.returncode == status, done.stderr + done.stdout
        assert "pirkit: error: " in done.stderr
        return done.stderr


needs_posix = pytest.mark.skipif(
    Command.platform == "windows", reason="it uses what only POSIX has"
)
needs_native = pytest.mark.skipif(
    Command.platform != "native", reason="it would reach the emulator"
)


@pytest.fixture(scope="session")
def pirkit():
    return Command()


@pytest.fixture
def example(tmp_path):
    """A copy of the example model, a legacy classifier: the path of its program."""
    return shutil.copytree(ROOT / "examples/classifier", tmp_path / "example") / "model.pdmodel"
