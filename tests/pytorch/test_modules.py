"""Written models in PyTorch itself. `make test-torch` runs these."""

import os
import re
import runpy
import shutil
import subprocess
import sys
import zipfile

import numpy as np
import pirkit as package
import pytest
import safetensors
import torch
from safetensors.torch import load_file, save_file

from tests.conftest import ROOT

NETS = ["classifier", "transformer"]


class Net:
    """One of tools/oracle/save_fine_tuning.py, converted."""

    def __init__(self, pirkit, folder, name, *flags):
        zipfile.ZipFile(ROOT / "tests/python/fixtures/fine_tuning.zip").extractall(folder)
        self.paddle, self.path = folder / name, folder / "model.py"
        self.weights = self.path.with_suffix(".safetensors")
        pirkit.ok("convert", self.paddle, self.path, *flags)
        self.model = runpy.run_path(str(self.path))["load"]()
        self.recorded = dict(np.load(self.paddle / "training.npz"))
        self.x = torch.tensor(self.recorded.pop("x"))
        self.labels = torch.tensor(self.recorded.pop("labels"))
        self.losses = self.recorded.pop("losses")

    def loss(self):
        return torch.nn.functional.cross_entropy(self.model(self.x), self.labels)

    def x_as(self, dtype):
        return self.x.to(dtype) if self.x.is_floating_point() else self.x


@pytest.fixture(params=NETS)
def net(request, pirkit, tmp_path):
    return Net(pirkit, tmp_path, request.param)


def test_gradients_are_paddles(net):
    net.model.train()
    net.loss().backward()
    with safetensors.safe_open(net.weights, "pt") as file:
        metadata = file.metadata()
    gradients = {}
    for path, parameter in net.model.named_parameters():
        owner = net.model.get_submodule(path.rpartition(".")[0])
        is_transposed = isinstance(owner, torch.nn.Linear) and parameter.dim() == 2
        gradient = parameter.grad.T if is_transposed else parameter.grad
        gradients[metadata[f"parameter:{path}"]] = gradient.numpy()
    assert gradients.keys() == net.recorded.keys()
    for name, gradient in gradients.items():
        np.testing.assert_allclose(gradient, net.recorded[name], atol=2e-6, rtol=1e-4, err_msg=name)


def test_sgd_gives_paddles_losses(net):
    optimizer = torch.optim.SGD(net.model.train().parameters(), lr=0.1)
    losses = []
    for _ in net.losses:
        optimizer.zero_grad()
        loss = net.loss()
        loss.backward()
        optimizer.step()
        losses.append(loss.item())
    assert losses[-1] < losses[0]
    np.testing.assert_allclose(losses, net.losses, rtol=1e-4)


def test_trained_weights_can_be_saved_and_loaded(net):
    net.model.train()(net.x)
    save_file(net.model.state_dict(), net.weights)
    again = runpy.run_path(str(net.path))["load"]()
    assert torch.equal(again(net.x), net.model.eval()(net.x))


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16, torch.float64])
def test_no_float_type_is_baked_in(net, dtype):
    expected = net.model(net.x)
    result = net.model.to(dtype)(net.x_as(dtype))
    assert result.dtype == dtype
    torch.testing.assert_close(result.float(), expected, atol=0.1, rtol=0.05)


def test_no_device_is_baked_in(net):
    assert net.model.to("meta")(net.x.to("meta")).is_meta


def test_export(net):
    batch = {0: torch.export.Dim.DYNAMIC}
    exported = torch.export.export(net.model, (net.x,), dynamic_shapes=(batch,))
    torch.testing.assert_close(exported.module()(net.x[:3]), net.model(net.x[:3]))


def test_only_optimize_folds_batch_norms(pirkit, tmp_path):
    plain = Net(pirkit, tmp_path, "classifier")
    assert "BatchNorm2d" in str(plain.model)
    folded = Net(pirkit, tmp_path, "classifier", "--optimize")
    assert str(folded.model).count("BatchNorm2d") < str(plain.model).count("BatchNorm2d")
    torch.testing.assert_close(folded.model(plain.x), plain.model(plain.x))


def test_a_layer_may_be_named_like_any_attribute_of_a_module(pirkit, tmp_path):
    names = [name for name in dir(torch.nn.Module()) if not name.startswith("_")] + ["like"]
    lines = ["pir 1", '%y0 = data(name = "x", shape = [2], dtype = float32, place = anywhere)']
    for i, name in enumerate(names):
        for k in range(8):
            number = 8 * i + k
            lines.append(f'%y{number + 1} = sin(%y{number}, struct_name = "/{name}/")')
    lines.append(f'fetch(%y{8 * len(names)}, name = "y", col = 0)')
    (tmp_path / "in.pir").write_text("\n".join(lines))
    pirkit.ok("convert", tmp_path / "in.pir", tmp_path / "model.py")
    model = runpy.run_path(str(tmp_path / "model.py"))["load"]()
    assert len(list(model.children())) == len(names)
    assert not {name for name, _ in model.named_children()} & set(names)
    assert model(torch.ones(2)).shape == (2,)


def test_compare_takes_the_file(net):
    comparison = package.compare(net.paddle, net.path, {"x": net.x.numpy()}, use_paddle=False)
    assert comparison.agrees
    assert comparison.engines[1].startswith("PyTorch")


def test_compare_finds_the_layer_that_differs(pirkit, tmp_path):
    net = Net(pirkit, tmp_path, "classifier")
    with safetensors.safe_open(net.weights, "pt") as file:
        metadata = file.metadata()
    weights = {name: tensor.clone() for name, tensor in load_file(net.weights).items()}
    weights["sequential.1.sequential.0.weight"] *= 2
    save_file(weights, net.weights, metadata)
    comparison = package.compare(net.paddle, net.path, layers=True, use_paddle=False)
    assert not comparison.agrees
    assert metadata["parameter:sequential.1.sequential.0.weight"] in str(comparison.divergence.op)


def test_compare_names_a_file_that_fails(pirkit, tmp_path):
    net = Net(pirkit, tmp_path, "classifier")
    net.path.write_text("raise KeyError('edited')")
    with pytest.raises(package.RunError, match=r"model\.py.*KeyError"):
        package.compare(net.paddle, net.path, use_paddle=False)


def test_the_commands_of_the_guide(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    guide = (ROOT / "docs/guides/pytorch.md").read_text("utf-8")
    commands = re.findall("```sh\npirkit (.*)", guide)
    assert [command.split()[0] for command in commands] == ["convert", "compare"]
    environment = os.environ | {"PYTHONPATH": str(ROOT / "build/python")}
    for words in map(str.split, commands):
        subprocess.run([sys.executable, "-m", "pirkit", *words], env=environment, check=True)
