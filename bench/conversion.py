"""How long a conversion takes, beside Paddle, Paddle2ONNX and p2o."""

import functools
import json
import math
import subprocess
from pathlib import Path
from typing import Any

from tools.oracle.engines import python_of

from . import zoo
from .measure import (
    FRESH,
    PIRKIT,
    Command,
    empty_destination,
    peak_mb,
    print_table,
    process_ms,
    run,
)


def in_engine(environment: str, function: str, *arguments: object) -> Any:
    output = run([python_of(environment), "-B", "-m", "bench.in_engine", function, *arguments])
    return json.loads(output.splitlines()[-1])


def programs_of(name: str) -> tuple[Path, Path]:
    return zoo.model(name).program, zoo.model(name, "2.6.2").program


@functools.cache
def paddle_stages(name: str) -> Any:
    return in_engine("3.3.1", "paddle_stages", *programs_of(name))


def our_stages(pir: Path, legacy: Path) -> dict[str, float]:
    empty_destination()
    timer = PIRKIT.parent / "bench/bench_stages"
    flags = ["--benchmark_format=json", "--benchmark_min_time=0.2"]
    report = json.loads(run([timer, pir, legacy, FRESH / "model.json", *flags]))
    return {entry["name"]: entry["real_time"] / 1e6 for entry in report["benchmarks"]}


def stages() -> None:
    beside_paddle, alone = {}, {}
    for name in zoo.HEADLINE:
        ours, theirs = our_stages(*programs_of(name)), paddle_stages(name)
        for stage in ("load", "translate", "save"):
            beside_paddle[f"{name}: {stage}"] = [
                ours[stage],
                theirs[stage],
                theirs[stage] / ours[stage],
            ]
        first = [ours[stage] for stage in ("records", "first load", "first translate")]
        alone[name] = [*first, ours["optimize"], ours["optimize"] / ours["first load"]]
    print_table("Stages, in process", ["pirkit, ms", "Paddle, ms", "times faster"], beside_paddle)
    columns = ["records", "load", "translate", "passes", "ratio of passes to load"]
    print_table("In a fresh context, ms", columns, alone)


def programs() -> None:
    routes = {"JSON to JSON": "load and save", "Legacy to JSON": "translate and save"}
    for index, (title, stage) in enumerate(routes.items()):
        rows = {}
        for name in zoo.HEADLINE:
            command = [PIRKIT, "convert", programs_of(name)[index], FRESH / "model.json"]
            ours, theirs = process_ms([*command, "--program-only"], 41), paddle_stages(name)[stage]
            rows[name] = [ours, theirs, theirs / ours, peak_mb(command)]
        columns = ["pirkit's process, ms", "Paddle in process, ms", "ratio", "MB, with weights"]
        print_table(title, columns, rows)

    floors = {}
    for name in zoo.HEADLINE:
        command = [PIRKIT.parent / "bench/bench_floor", programs_of(name)[0], FRESH / "model.json"]
        floor, theirs = process_ms(command, 41), paddle_stages(name)["load and save"]
        floors[name] = [process_ms([PIRKIT, "--version"], 41), floor, theirs / floor]
    columns = ["pirkit --version, ms", "floor, ms", "ratio of Paddle to the floor"]
    print_table("Starting, finding the tokens, and copying the file", columns, floors)


def paddle2onnx_command(files: zoo.Files, output: Path) -> Command:
    return [
        python_of("3.3.1").with_name("paddle2onnx"),
        *("-m", files.program.parent, "-mf", files.program.name, "-pf", files.weights.name),
        *("-s", output, "-ov", 17, "--optimize_tool", "None"),
    ]


def export_costs(command: Command, repeats: int) -> tuple[float, float]:
    """Time and peak memory. A peer that fails is reported, and its figures are not numbers."""
    try:
        memory = peak_mb(command)
        return process_ms(command, repeats), memory
    except subprocess.CalledProcessError as error:
        if command[0] == PIRKIT:
            raise
        last_words = (error.stderr or "").strip().splitlines()[-1:]
        print(f"\nLeft out: {error}", *last_words)
        return math.nan, math.nan


def onnx_export() -> None:
    times, memory = {}, {}
    for name in zoo.HEADLINE:
        files, output = zoo.model(name), FRESH / "model.onnx"
        commands: list[Command] = [
            [PIRKIT, "convert", files.program, output],
            [python_of("runtimes").with_name("p2o"), files.program, files.weights, output],
            paddle2onnx_command(files, output),
        ]
        (ours, p2o, paddle2onnx), peaks = zip(*map(export_costs, commands, (15, 5, 3)))
        copy = process_ms(["cp", "--reflink=never", files.weights, output])
        times[name] = [ours, p2o, paddle2onnx, copy, p2o / ours, paddle2onnx / ours, ours / copy]
        memory[name] = [*peaks, peaks[1] / peaks[0]]
    tools = ["pirkit", "p2o", "paddle2onnx"]
    ratios = ["ratio of p2o", "ratio of paddle2onnx", "ratio to cp"]
    print_table("ONNX export, whole process, ms", [*tools, "cp", *ratios], times)
    print_table("ONNX export, peak resident MB", [*tools, ratios[0]], memory)
