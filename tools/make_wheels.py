"""Builds dist/*.whl: for Linux with glibc 2.28 or later, and for Windows.

The library is compiled once for each platform, and the extension for each Python. Both are cross
builds, which pip cannot do. So each extension is put into a wheel of the pure Python part.
"""

import argparse
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
# nanobind keeps to the stable ABI from 3.12 on, so that wheel serves every later Python too.
PYTHONS = ["3.10", "3.11", "3.12"]
PLATFORM_TAGS = {"linux": "manylinux_2_28_x86_64", "windows": "win_amd64"}


def run(*words: object) -> None:
    subprocess.run(list(map(str, words)), cwd=ROOT, check=True)


def environment(name: str, *packages: str) -> Path:
    command = [str(ROOT / "tools/conda_env.sh"), name, *packages]
    return Path(subprocess.check_output(command, text=True).strip())


def linux_settings(python: str) -> list[str]:
    tools = environment("manylinux", "gxx_impl_linux-64=13", "sysroot_linux-64=2.28")
    prefix = environment(f"python{python}", f"python={python}")
    return [
        f"-DCMAKE_C_COMPILER={tools}/bin/x86_64-conda-linux-gnu-gcc",
        f"-DCMAKE_CXX_COMPILER={tools}/bin/x86_64-conda-linux-gnu-g++",
        "-DCMAKE_MODULE_LINKER_FLAGS=-static-libstdc++ -static-libgcc",
        "-DPIRKIT_PINNED_DEPENDENCIES=ON",
        f"-DPython_INCLUDE_DIR={prefix}/include/python{python}",
        f"-DPython_EXECUTABLE={prefix}/bin/python",
    ]


def windows_settings(python: str) -> list[str]:
    prefix = environment(f"python{python}-windows", "--platform=win-64", f"python={python}")
    return [
        "-DCMAKE_MODULE_LINKER_FLAGS=-static",
        f"-DPython_INCLUDE_DIR={prefix}/include",
        f"-DPython_LIBRARY={prefix}/libs/python{python.replace('.', '')}.lib",
        f"-DPython_SABI_LIBRARY={prefix}/libs/python3.lib",
        f"-DPython_EXECUTABLE={environment(f'python{python}', f'python={python}')}/bin/python",
    ]


def build_extension(platform: str, python: str, package: Path) -> None:
    """Puts it into `package`, with the licences of what it holds."""
    nanobind = subprocess.check_output([sys.executable, "-m", "nanobind", "--cmake_dir"], text=True)
    preset, build = "windows" if platform == "windows" else "release", f"build-wheels/{platform}"
    settings = windows_settings(python) if platform == "windows" else linux_settings(python)
    settings += ["-DPIRKIT_PYTHON=ON", f"-Dnanobind_ROOT={nanobind.strip()}"]
    run("cmake", "--preset", preset, "-B", build, "-U", "_Python*", *settings)
    run("cmake", "--build", build, "--target", "_core")
    run("cmake", "--install", build, "--component", "wheel", "--strip", "--prefix", package)


def make_wheel(pure: Path, platform: str, python: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        shutil.unpack_archive(pure, folder, "zip")
        build_extension(platform, python, Path(folder))
        interpreter = f"cp{python.replace('.', '')}"
        abi = "abi3" if python == PYTHONS[-1] else interpreter
        (about,) = Path(folder).glob("*.dist-info/WHEEL")
        text = about.read_text().replace("Root-Is-Purelib: true", "Root-Is-Purelib: false")
        about.write_text(
            re.sub("Tag: .*", f"Tag: {interpreter}-{abi}-{PLATFORM_TAGS[platform]}", text)
        )
        run(sys.executable, "-m", "wheel", "pack", folder, "--dest-dir", "dist")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--platforms", nargs="+", default=list(PLATFORM_TAGS), choices=PLATFORM_TAGS
    )
    parser.add_argument("--pythons", nargs="+", default=PYTHONS, choices=PYTHONS)
    options = parser.parse_args()
    (ROOT / "dist").mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        flags = [
            "--quiet",
            "--no-deps",
            "--no-build-isolation",
            "--config-settings=wheel.cmake=false",
            "--config-settings=wheel.py-api=py3",
        ]
        run(sys.executable, "-m", "pip", "wheel", *flags, "--wheel-dir", folder, ".")
        (pure,) = Path(folder).iterdir()
        for platform in options.platforms:
            for python in options.pythons:
                make_wheel(pure, platform, python)


if __name__ == "__main__":
    main()
