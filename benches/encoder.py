#!/usr/bin/env python3
"""Time onnxruntime on SigLIP's image tower, in fp32 and int8: the peer of photolore's encoder.

Needs numpy, onnx, onnxruntime, pillow and safetensors.
"""

import argparse
import os
import tempfile
import time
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


def report(label: str, graph: Path, photos: list[Path], threads: int) -> None:
    """Print the rates of the encoder alone and of decoding with it."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    session = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
    session.run(None, {"pixels": pixels(photos[0])})
    start, cpu_start, encoding = time.perf_counter(), time.process_time(), 0.0
    for photo in photos:
        inputs = {"pixels": pixels(photo)}
        decoded = time.perf_counter()
        session.run(None, inputs)
        encoding += time.perf_counter() - decoded
    wall, cpu, count = time.perf_counter() - start, time.process_time() - cpu_start, len(photos)
    print(
        f"{label}: {count / encoding:.1f} images a second; with decoding, {count / wall:.1f} a second"
        f" and {1000 * cpu / count:.0f} ms of CPU time each"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path, help="the folder that holds model.safetensors")
    parser.add_argument("photos", type=Path, help="a folder of JPEG files")
    parser.add_argument("--limit", type=int, help="time only this many photos")
    parser.add_argument("--threads", type=int, default=os.cpu_count())
    args = parser.parse_args()
    photos = sorted(path for path in args.photos.rglob("*") if path.suffix.lower() in {".jpg", ".jpeg"})[: args.limit]
    if not photos:
        parser.error(f"no JPEG files under {args.photos}")
    with tempfile.TemporaryDirectory() as folder:
        fp32, int8 = Path(folder, "fp32.onnx"), Path(folder, "int8.onnx")
        onnx.save(image_tower(load_file(args.model / "model.safetensors")), fp32)
        quantize_dynamic(fp32, int8, op_types_to_quantize=["MatMul"], per_channel=True, reduce_range=True)
        report("fp32", fp32, photos, args.threads)
        report("int8", int8, photos, args.threads)


if __name__ == "__main__":
    main()
