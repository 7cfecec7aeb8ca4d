"""`pirkit view`: the SVG as Graphviz draws it, and the page as Chromium runs it."""

import json
import subprocess
from urllib.parse import unquote
from xml.etree import ElementTree

import pytest

from tests.conftest import needs_native

SVG = "{http://www.w3.org/2000/svg}"
INPUT = '%x = data(name = "x", shape = [4], dtype = float32, place = anywhere) : f32[4]'

NESTED = f"""pir 1
{INPUT}
%go = data(name = "go", shape = [1], dtype = bool, place = anywhere) : bool[1]
%sum = while(%go, %x) : f32[4] {{
  ^(%so_far: f32[4])
  %next = if(%go) : f32[4] {{
    %up = exp(%so_far)
    cf.yield(%up)
  }} {{
    %down = scale(%so_far, scale = 0.5)
    cf.yield(%down)
  }}
  cf.yield(%go, %next)
}}
%out = fetch(%sum, name = "sum", col = 0) : f32[4]
"""

# Each name as the text form spells it, and as a picture shows it.
AWKWARD_NAMES = {
    "</script><script>document.title = 1</script>": None,
    "<!-- model --><img src=x>": None,
    r"\"];": '"];',
    "]]> &amp; &#60; & {0} é名": None,
    r"\\N \\G \\l \\\\ \\": "\\N \\G \\l \\\\ \\",
    r"a\x00\x1b[31m\xff\xc3": None,
    r"\xef\xbf\xbf": None,
}

# Runs a test's script once the page's own has run, and leaves the answer in the document.
DRIVER = """<script>{
  const one = (selector) => document.querySelector(selector);
  const all = (selector) => [...document.querySelectorAll(selector)];
  const node = (text) => all(".node").find((box) =>
    [...box.querySelectorAll("text")].some((line) => line.textContent === text));
  const place = (box) => box.getBoundingClientRect();
  const middle = ({ x, y, width, height }) => ({ clientX: x + width / 2, clientY: y + height / 2 });
  const send = (target, event) => target.dispatchEvent(event);
  const point = (type, at) => send(document.elementFromPoint(at.clientX, at.clientY),
    new PointerEvent(type, { ...at, buttons: 1, bubbles: true }));
  const click = (box) =>
    ["pointerdown", "pointerup", "click"].forEach((type) => point(type, middle(place(box))));
  const type = (text) => {
    one("#search").value = text;
    send(one("#search"), new Event("input"));
  };
  let answer;
  try { answer = (() => { SCRIPT })(); } catch (error) { answer = error.stack; }
  document.body.textContent = `ANSWER ${encodeURIComponent(JSON.stringify(answer))} `;
}</script>"""


@pytest.fixture
def draw(pirkit, tmp_path):
    """Draws a model, given as a path or as text, and returns the picture's path."""

    def picture(model, extension, *flags):
        if isinstance(model, str):
            (tmp_path / "model.pir").write_text(model, encoding="utf-8")
            model = tmp_path / "model.pir"
        pirkit.ok("view", model, tmp_path / f"picture.{extension}", *flags)
        return tmp_path / f"picture.{extension}"

    return picture


def browse(page, script):
    """What `script` returns when it runs in a copy of `page`."""
    copy = page.with_name("driven.html")
    copy.write_bytes(page.read_bytes() + DRIVER.replace("SCRIPT", script).encode())
    flags = [
        "--headless",
        "--no-sandbox",  # Chromium's sandbox refuses to start as root, as in a container.
        "--disable-gpu",
        "--disable-background-networking",
        "--disable-component-update",
        "--host-resolver-rules=MAP * ~NOTFOUND",
        "--window-size=1200,900",
        f"--user-data-dir={page.with_name('profile')}",
    ]
    command = ["chromium", *flags, "--dump-dom", copy.as_uri()]
    done = subprocess.run(command, capture_output=True, text=True, check=True, timeout=300)
    return json.loads(unquote(done.stdout.split("ANSWER ")[1].split()[0]))


def groups(svg, kind):
    """The lines of text in each node, edge or cluster."""
    return [
        [text.text.replace("\xa0", " ").strip() for text in group.iter(f"{SVG}text")]
        for group in ElementTree.parse(svg).iter(f"{SVG}g")
        if kind in group.get("class", "").split()
    ]


def chain(names):
    """A program whose values have these names, each made from the one before."""
    sources = ["x", *names]
    return "\n".join(
        ["pir 1", INPUT, *(f'%"{name}" = relu(%"{sources[i]}")' for i, name in enumerate(names))]
    )


def test_constants_are_folded_and_edges_have_shapes(draw, example):
    svg = draw(example, "svg")
    nodes = groups(svg, "node")
    assert not {node[0] for node in nodes} & {"builtin.parameter", "full", "full_int_array"}
    assert any(node[0] == "conv2d" and node[2].startswith("filter f32[") for node in nodes)
    assert all(edge[-1].startswith("f32[") for edge in groups(svg, "edge"))


def test_outputs_takes_every_name(pirkit, draw, example, tmp_path):
    names = {node[1] for node in groups(draw(example, "svg"), "node") if node[0] != "input"}
    assert len(names) > 4
    for name in names:
        pirkit.ok("convert", example, tmp_path / "cut/model.pir", "--outputs", name)


def test_regions_are_nested_boxes(draw):
    svg = draw(NESTED, "svg")
    assert groups(svg, "cluster") == [[], ["body"], [], ["then"], ["else"]]
    nodes = groups(svg, "node")
    assert ["argument", "so_far"] in nodes
    assert ["scale", "down", "scale = 0.5"] in nodes
    assert ["end if", "next"] in nodes


def test_a_far_value_is_named_in_its_user(draw):
    svg = draw(chain([f"v{i}" for i in range(50)]) + "\n%sum = add(%v49, %x)", "svg", "--unfold")
    assert ["add", "sum", "y ← x"] in groups(svg, "node")
    assert len(groups(svg, "edge")) == 51


def layered(names):
    """A chain of layers with these names, each with two inner layers of 20 ops."""
    paths = [f"/Net/{name}/{inner}/" for name in names for inner in "AB" for _ in range(20)]
    ops = [f'%v{i + 1} = relu(%v{i}, struct_name = "{path}")' for i, path in enumerate(paths)]
    return "\n".join(["pir 1", INPUT.replace("%x", "%v0"), *ops])


def test_layers_are_folded(draw):
    names = [f"Stage_{i}" for i in range(19)]
    nodes = groups(draw(layered(names), "svg"), "node")
    assert nodes == [["input", "x"], *([name, "in Net/", "40 ops: 40 relu"] for name in names)]


def test_ops_without_layers_are_folded_in_stretches(draw):
    source = NESTED.replace("%up = exp(%so_far)", "%up = exp(%so_far)" + "\nexp(%up)" * 500)
    page = draw(source, "html")
    counts = """return [all("svg").map((svg) => svg.querySelectorAll(".node").length),
                        all("[id^=box]").map((box) => box.id)]"""
    sizes, boxes = browse(page, counts)
    assert max(sizes) <= 40
    assert len(boxes) == len(set(boxes)) == len(groups(draw(source, "svg", "--unfold"), "node"))


def test_opening_a_layer(draw):
    script = """
      const state = () => [one("#trail").textContent, all(".shown [id^=fold]").length];
      const seen = [state()];
      click(node("<b>&"));
      seen.push(state());
      type("v70");
      seen.push([...state(), one("#details dd").textContent]);
      one("#fit").click();
      click(all(".shown .node").find((box) => box.textContent.trim() === "v60"));
      seen.push([...state(), one("#details dd").textContent]);
      one("#trail button").click();
      return [...seen, state()];
    """
    seen = browse(draw(layered(["S", "<b>&", *"cdefghijklmnopqrs"]), "html"), script)
    trail = "Model\u203a<b>&"
    inner = [[f"{trail}\u203aB", 0, "v70"], [f"{trail}\u203aA", 0, "v60"]]
    assert seen == [["", 19], [trail, 2], *inner, ["", 19]]


def test_surgery_comes_first(draw, example):
    nodes = groups(draw(example, "svg", "--outputs", "relu_0.tmp_0", "--image", "x0"), "node")
    assert [node[0] for node in nodes[:2] + nodes[-2:]] == ["input", "cast", "relu", "output"]


def test_names_stay_text_in_the_svg(draw):
    svg = draw(chain([*AWKWARD_NAMES, r"a\nb", "名" * 1300]), "svg")
    shown = [shown or name for name, shown in AWKWARD_NAMES.items()]
    assert [node[1] for node in groups(svg, "node")] == ["x", *shown, r"a\nb", "名" * 26 + "…"]


def test_names_stay_text_in_the_page(draw):
    script = """
      const names = all(".node").map((box) => {
        box.dispatchEvent(new MouseEvent("click", { bubbles: true }));
        return one("#details dd").textContent;
      });
      type("/script>");
      return [names, document.title, all("script, img").length, one("#count").textContent];
    """
    names, title, elements, count = browse(draw(chain(list(AWKWARD_NAMES)), "html"), script)
    shown = [shown or name for name, shown in AWKWARD_NAMES.items()]
    assert names == ["x", *shown[:-1], "\uffff"]
    assert (title, elements, count) == ("model.pir", 3, "1 of 1")


def test_search_and_click(draw):
    script = """
      const state = () => [one("#count").textContent, all(".match").length,
                           one("#details dd").textContent];
      const seen = { hidden: one("#details").hidden };
      click(node("down"));
      seen.details = all("#details h2, #details dt, #details dd").map((part) => part.textContent);
      seen.arrows = all(".edge.selected").length;
      one("#details button").click();
      seen.followed = one("#details h2").textContent;
      type("INPUT");
      seen.first = state();
      send(one("#search"), new KeyboardEvent("keydown", { key: "Enter" }));
      seen.second = state();
      const [found, canvas] = [node("go"), one("main")].map((part) => middle(place(part)));
      seen.offCenter = Math.hypot(found.clientX - canvas.clientX, found.clientY - canvas.clientY);
      type("no such thing");
      seen.none = state().slice(0, 2);
      return seen;
    """
    seen = browse(draw(NESTED, "html"), script)
    assert seen["hidden"]
    assert seen["details"][:3] == ["scale", "f32[4]", "down"]
    assert "bias_after_scale" in seen["details"]
    assert seen["arrows"] == 3
    assert seen["followed"] == "argument"
    assert (seen["first"], seen["second"]) == (["1 of 2", 2, "x"], ["2 of 2", 2, "go"])
    assert seen["offCenter"] < 2
    assert seen["none"] == ["No match", 0]


def test_zoom_and_pan(draw, example):
    script = """
      const box = node("conv2d");
      const start = place(box);
      const at = middle(start);
      const view = () => {
        const now = middle(place(box));
        return [place(box).width / start.width, now.clientX - at.clientX, now.clientY - at.clientY];
      };
      const seen = {};
      send(box, new WheelEvent("wheel", { ...at, deltaY: -100, ctrlKey: true, bubbles: true }));
      seen.wheel = view();
      const to = { clientX: at.clientX + 30, clientY: at.clientY + 50 };
      point("pointerdown", at);
      ["pointermove", "pointerup", "click"].forEach((type) => point(type, to));
      seen.drag = view();
      seen.selected = all(".selected").length;
      one("#fit").click();
      seen.fit = view();
      one("#zoom-in").click();
      seen.button = view()[0];
      return seen;
    """
    seen = browse(draw(example, "html"), script)
    zooms = [seen["wheel"][0], seen["drag"][0], seen["fit"][0], seen["button"]]
    assert zooms == pytest.approx([1.4, 1.4, 1, 1.4], abs=0.02)
    assert seen["wheel"][1:] == pytest.approx([0, 0], abs=1)
    assert seen["drag"][1:] == pytest.approx([30, 50], abs=1)
    assert seen["selected"] == 0


def test_an_empty_program_is_drawn(draw):
    assert groups(draw("pir 1\n", "svg"), "node") == []


def test_an_unknown_extension_is_bad_usage(pirkit, tmp_path):
    assert ".svg or .html" in pirkit.fails("view", "absent", tmp_path / "x.png", status=2)


@needs_native
def test_without_graphviz_the_error_names_the_package(pirkit, example, tmp_path):
    message = pirkit.fails("view", example, tmp_path / "x.svg", env={"PATH": str(tmp_path)})
    assert "apt-get install graphviz" in message
    assert not (tmp_path / "x.svg").exists()


@needs_native
def test_a_failing_dot_leaves_the_old_picture(pirkit, example, tmp_path):
    (tmp_path / "dot").write_text("#!/bin/sh\necho '<svg'\necho out of ink >&2\nexit 1\n")
    (tmp_path / "dot").chmod(0o755)
    picture = tmp_path / "x.svg"
    picture.write_text("old")
    assert "out of ink" in pirkit.fails("view", example, picture, env={"PATH": str(tmp_path)})
    assert picture.read_text() == "old"
