"""Writes a small model of random weights for llama.cpp: model.py FILE."""

import importlib
import sys

WIDTH, HIDDEN, LAYERS, HEADS, WORDS = 256, 768, 6, 4, 1024

gguf, np = importlib.import_module("gguf"), importlib.import_module("numpy")
writer = gguf.GGUFWriter(sys.argv[1], "llama")
writer.add_context_length(2048)
writer.add_embedding_length(WIDTH)
writer.add_feed_forward_length(HIDDEN)
writer.add_block_count(LAYERS)
writer.add_head_count(HEADS)
writer.add_layer_norm_rms_eps(1e-5)
writer.add_vocab_size(WORDS)
writer.add_tokenizer_model("none")

layer: dict[str, tuple[int, ...]] = {"attn_norm": (WIDTH,), "ffn_norm": (WIDTH,)}
layer |= {f"attn_{part}": (WIDTH, WIDTH) for part in ("q", "k", "v", "output")}
layer |= {"ffn_gate": (HIDDEN, WIDTH), "ffn_up": (HIDDEN, WIDTH), "ffn_down": (WIDTH, HIDDEN)}
shapes = {f"blk.{i}.{name}": shape for i in range(LAYERS) for name, shape in layer.items()}
shapes |= {"token_embd": (WORDS, WIDTH), "output": (WORDS, WIDTH), "output_norm": (WIDTH,)}
random = np.random.default_rng(0)
for name, shape in shapes.items():
    weights = 0.02 * random.standard_normal(shape)
    writer.add_tensor(f"{name}.weight", weights.astype("f2" if len(shape) > 1 else "f4"))
writer.write_header_to_file()
writer.write_kv_data_to_file()
writer.write_tensors_to_file()
writer.close()
