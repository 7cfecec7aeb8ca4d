"""The check of the layers fails on each kind of dependency that runs against them."""

import pytest

from tools.check_layers import faults


def faults_with(root, file, line):
    for path, text in (("src/model/routes.h", ""), (file, line)):
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(text)
    return faults(root)


@pytest.mark.parametrize(
    ("file", "line"),
    [
        ("src/ir/a.cpp", '#include "pirkit/ops/registry.h"'),
        ("src/ir/a.cpp", "#include <pirkit/ops/registry.h>"),
        ("src/ir/a.cpp", "#  include <model/routes.h>"),
        ("src/ir/a.cpp", '#include "../model/routes.h"'),
        ("src/ir/a.cpp", '#include "support/../model/routes.h"'),
        ("src/model/a.cpp", '#include "terminal.h"'),
        ("src/passes/a.cpp", '#include "pirkit/text.h"'),
        ("src/formats/onnx/a.cpp", '#include "formats/weights/weights.h"'),
        ("src/targets/onnx/a.cpp", '#include "targets/program_desc/forms.h"'),
        ("src/targets/program_desc/a.cpp", '#include "targets/lite/rewrites.h"'),
        ("src/model/a.cpp", '#include "targets/onnx/rules.h"'),
        ("src/decompose/a.cpp", '#include "pirkit/targets/target.h"'),
        ("src/model/a.cpp", 'if (options.target == "onnx") return;'),
        ("src/passes/a.cpp", 'def.find_clause("openvino");'),
        ("src/utilities/a.cpp", ""),
        ("include/pirkit/ir/a.h", "#include <fmt/core.h>"),
        ("include/pirkit/ir/a.h", '#include "support/text.h"'),
        ("include/pirkit/ir/a.h", '#include "pirkit/model/model.h"'),
        ("cli/a.cpp", '#include "model/routes.h"'),
        ("python/bindings/a.cpp", "#include <model/routes.h>"),
    ],
)
def test_against_the_layers(tmp_path, file, line):
    (fault,) = faults_with(tmp_path, file, line)
    assert fault.startswith(file)


@pytest.mark.parametrize(
    ("file", "line"),
    [
        ("src/ops/a.cpp", '#include "pirkit/ir/walk.h"'),
        ("src/formats/text/a.cpp", '#include "pirkit/text.h"'),
        ("src/formats/pir_json/a.cpp", "#include <simdjson.h>"),
        ("include/pirkit/ir/a.h", "#include <vector>"),
        ("cli/a.cpp", '#include "support/text.h"'),
    ],
)
def test_with_the_layers(tmp_path, file, line):
    assert faults_with(tmp_path, file, line) == []
