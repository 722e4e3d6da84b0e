#!/usr/bin/env python3
"""Time a first `narrate --vision` of some folders beside onnxruntime's int8 embedding every JPEG file in them.

Needs numpy, onnx, onnxruntime, pillow and safetensors.
"""

import argparse
import os
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import onnx
import onnxruntime  # type: ignore[import-untyped]
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from onnxruntime.quantization import quantize_dynamic  # type: ignore[import-untyped]
from PIL import Image, ImageOps
from safetensors.numpy import load_file

Floats = NDArray[np.float32]

SIDE, PATCH, WIDTH, HEADS, LAYERS = 224, 16, 768, 12, 12
HEAD = WIDTH // HEADS


class Graph:
    """An ONNX graph under construction. Each method adds nodes and returns the name of their result."""

    def __init__(self, weights: dict[str, Floats]) -> None:
        self.weights = weights
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []

    def op(self, kind: str, *inputs: str, **attributes: float | str | list[int]) -> str:
        output = f"value{len(self.nodes)}"
        node = helper.make_node(kind, inputs, [output], name=f"node{len(self.nodes)}")
        node.attribute.extend(helper.make_attribute(key, value) for key, value in attributes.items())
        self.nodes.append(node)
        return output

    def constant(self, value: NDArray[np.generic]) -> str:
        name = f"constant{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(value, name))
        return name

    def weight(self, name: str) -> str:
        return self.constant(self.weights[name])

    def reshape(self, x: str, *shape: int) -> str:
        return self.op("Reshape", x, self.constant(np.array(shape, np.int64)))

    def linear(self, x: str, name: str) -> str:
        product = self.op("MatMul", x, self.constant(self.weights[f"{name}.weight"].T))
        return self.op("Add", product, self.weight(f"{name}.bias"))

    def norm(self, x: str, name: str) -> str:
        gain, bias = self.weight(f"{name}.weight"), self.weight(f"{name}.bias")
        return self.op("LayerNormalization", x, gain, bias, epsilon=1e-6)

    def attention(self, queries: str, x: str, name: str) -> str:
        def heads(source: str, part: str, order: list[int]) -> str:
            split = self.reshape(self.linear(source, f"{name}.{part}_proj"), 1, -1, HEADS, HEAD)
            return self.op("Transpose", split, perm=order)

        scores = self.op("MatMul", heads(queries, "q", [0, 2, 1, 3]), heads(x, "k", [0, 2, 3, 1]))
        scores = self.op("Mul", scores, self.constant(np.array(HEAD**-0.5, np.float32)))
        mixed = self.op("MatMul", self.op("Softmax", scores), heads(x, "v", [0, 2, 1, 3]))
        joined = self.reshape(self.op("Transpose", mixed, perm=[0, 2, 1, 3]), 1, -1, WIDTH)
        return self.linear(joined, f"{name}.out_proj")

    def feed_forward(self, x: str, norm: str, name: str) -> str:
        hidden = self.op("Gelu", self.linear(self.norm(x, norm), f"{name}.fc1"), approximate="tanh")
        return self.op("Add", x, self.linear(hidden, f"{name}.fc2"))

    def encoder(self, x: str, tower: str) -> str:
        for index in range(LAYERS):
            layer = f"{tower}.encoder.layers.{index}"
            normed = self.norm(x, f"{layer}.layer_norm1")
            x = self.op("Add", x, self.attention(normed, normed, f"{layer}.self_attn"))
            x = self.feed_forward(x, f"{layer}.layer_norm2", f"{layer}.mlp")
        return x

    def finish(self, name: str, shape: list[int], output: str) -> onnx.ModelProto:
        inputs = [helper.make_tensor_value_info(name, TensorProto.FLOAT, shape)]
        outputs = [helper.make_tensor_value_info(output, TensorProto.FLOAT, None)]
        graph = helper.make_graph(self.nodes, "siglip", inputs, outputs, self.constants)
        return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 20)], ir_version=9)


def image_tower(weights: dict[str, Floats]) -> onnx.ModelProto:
    """The graph from pixels to an embedding."""
    embeddings, head = "vision_model.embeddings", "vision_model.head"
    unfused = {
        f"{head}.attention.{part}_proj.{kind}": third
        for kind in ("weight", "bias")
        for part, third in zip("qkv", np.split(weights[f"{head}.attention.in_proj_{kind}"], 3), strict=True)
    }
    graph = Graph(weights | unfused)
    kernel, bias = (graph.weight(f"{embeddings}.patch_embedding.{kind}") for kind in ("weight", "bias"))
    x = graph.op("Conv", "pixels", kernel, bias, strides=[PATCH, PATCH])
    x = graph.op("Transpose", graph.reshape(x, 1, WIDTH, -1), perm=[0, 2, 1])
    x = graph.op("Add", x, graph.weight(f"{embeddings}.position_embedding.weight"))
    x = graph.norm(graph.encoder(x, "vision_model"), "vision_model.post_layernorm")
    x = graph.attention(graph.weight(f"{head}.probe"), x, f"{head}.attention")
    return graph.finish("pixels", [1, 3, SIDE, SIDE], graph.feed_forward(x, f"{head}.layernorm", f"{head}.mlp"))


def pixels(path: Path) -> Floats:
    """One photo as the model's input."""
    with Image.open(path) as image:
        image.draft("RGB", (2 * SIDE, 2 * SIDE))
        small = ImageOps.exif_transpose(image).convert("RGB").resize((SIDE, SIDE), Image.Resampling.BICUBIC)
    return np.ascontiguousarray(np.asarray(small, np.float32).transpose(2, 0, 1)[np.newaxis] / 127.5 - 1, np.float32)


def peer_seconds(graph: Path, photos: list[Path]) -> float:
    """From loading the model to the last embedding. Each core takes whole pictures, which is the faster way."""
    start, options = time.perf_counter(), onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(lambda photo: session.run(None, {"pixels": pixels(photo)}), photos))
    return time.perf_counter() - start


def own_seconds(binary: Path, model: Path, folder: Path) -> float:
    with tempfile.TemporaryDirectory() as library:
        start = time.perf_counter()
        options: list[str | Path] = ["--vision", "--model", model, "--library", library]
        subprocess.run([binary, "narrate", folder, *options], check=True, capture_output=True)
        return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path, help="the photolore to measure")
    parser.add_argument("model", type=Path, help="the folder that holds model.safetensors")
    parser.add_argument("folders", type=Path, nargs="+", help="folders of JPEG files")
    parser.add_argument("--rounds", type=int, default=2, help="each time is the least of so many")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        fp32, int8 = Path(scratch, "fp32.onnx"), Path(scratch, "int8.onnx")
        onnx.save(image_tower(load_file(args.model / "model.safetensors")), fp32)
        quantize_dynamic(fp32, int8, op_types_to_quantize=["MatMul"], per_channel=True, reduce_range=True)
        print("| Folder | Photos | photolore (s) | onnxruntime (s) | Ratio |\n|---|---|---|---|---|")
        for folder in args.folders:
            photos = sorted(path for path in folder.rglob("*") if path.suffix.lower() in {".jpg", ".jpeg"})
            turns = [
                (own_seconds(args.binary, args.model, folder), peer_seconds(int8, photos)) for _ in range(args.rounds)
            ]
            own, peer = map(min, zip(*turns, strict=True))
            print(f"| {folder} | {len(photos)} | {own:.2f} | {peer:.2f} | {peer / own:.1f} |", flush=True)


if __name__ == "__main__":
    main()
