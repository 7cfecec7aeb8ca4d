import os
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]


class Command:
    """The pirkit executable."""

    path = Path(os.environ.get("PIRKIT", ROOT / "build/pirkit")).resolve()

    def run(self, *words, **options):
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


@pytest.fixture(scope="session")
def pirkit():
    return Command()


@pytest.fixture
def example(tmp_path):
    """A copy of the example model, a legacy classifier: the path of its program."""
    return shutil.copytree(ROOT / "examples/classifier", tmp_path / "example") / "model.pdmodel"
