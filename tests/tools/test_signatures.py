"""The generator of signatures and version clauses, on small registries."""

from tools.signatures.__main__ import update
from tools.signatures.record_files import RecordFiles
from tools.signatures.wheel import add_defaults, parse_listing

TENSOR = "paddle::dialect::DenseTensorType"


def listing(name, *attributes):
    lines = [f"op\tpd_op.{name}", f"operands\tx\t{TENSOR}\t\t", f"results\tout\t{TENSOR}\t\t"]
    return "\n".join(lines + [f"attributes\t{a}\tpir::{kind}Attribute" for a, kind in attributes])


def test_records_are_updated_where_they_stand(tmp_path):
    old = [listing("leaky", ("slope", "Float")), listing("odd", ("a", "Bool"))]
    new = [
        listing("leaky", ("slope", "Double"), ("count", "Int64")),
        listing("leaky_", ("slope", "Double"), ("count", "Int64")) + "\ninplace\tout\tx",
        listing("odd", ("b", "Bool")),
        listing("fresh"),
    ]
    releases = [parse_listing("\n".join(ops)) for ops in (old, new)]
    for name in ("leaky", "leaky_"):
        add_defaults(
            releases[-1],
            f'name() {{ return "pd_op.{name}"; }}\n  static void Build(pir::Builder &builder, '
            "pir::OperationArgument &argument, pir::Value x_, double slope=1.0f/8, "
            "int64_t count=(2 << 2) - 1);",
        )
    (tmp_path / "family.ops").write_text(
        "op leaky(x) -> (out)\n  # Why.\n  added 9\n  shape same(x)\n\n"
        "op odd(x;\n    b: bool) -> (out)\n"
    )

    files = RecordFiles(tmp_path)
    update(files, releases)
    changed = files.changed_texts()
    assert changed == {
        tmp_path / "family.ops": (
            "op leaky(x; slope: f64 = 0.125, count: i64 = 7) -> (out)\n  # Why.\n"
            "  inplace out = x\n  inplace_added 2\n  widened 2 slope\n  gained 2 count\n"
            "  shape same(x)\n\nop odd(x;\n    b: bool) -> (out)\n  changed 2\n"
        ),
        tmp_path / "other.ops": "op fresh(x) -> (out)\n  added 2\n",
    }

    for path, text in changed.items():
        path.write_text(text)
    again = RecordFiles(tmp_path)
    update(again, releases)
    assert again.changed_texts() == {}
