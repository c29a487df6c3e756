"""For check.mjs: makes GGUF files of a SmolLM2, and PyTorch's logits of each.

    python3 e2e/models/smollm.py FOLDER QUESTION

The files and logits.json go into the model's folder.
"""

import json
import subprocess
import sys
from pathlib import Path

import gguf
import torch
import transformers

torch.set_grad_enabled(False)
folder, question = Path(sys.argv[1]), sys.argv[2]

# Only ffn_down has rows that are multiples of 256, which the k formats need.
K_FORMATS = [r"\.\d\.ffn_down=q4_k", r"\.1\d\.ffn_down=q5_k", r"\.2\d\.ffn_down=q6_k"]
QUANTIZED = {
    "q8_0": ("Q8_0", []),
    "q4_0": ("Q4_0", []),
    "mixed": ("Q8_0", [*K_FORMATS, "attn_v=q4_0"]),
}


def load(**options):
    return transformers.AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32, **options)


def quantize(*args):
    subprocess.run(["llama-quantize", *args], check=True, capture_output=True)


def write_gguf(model, tokenizer, file):
    config = model.config
    writer = gguf.GGUFWriter(file, "llama")
    writer.add_block_count(config.num_hidden_layers)
    writer.add_context_length(config.max_position_embeddings)
    writer.add_embedding_length(config.hidden_size)
    writer.add_feed_forward_length(config.intermediate_size)
    writer.add_head_count(config.num_attention_heads)
    writer.add_head_count_kv(config.num_key_value_heads)
    writer.add_layer_norm_rms_eps(config.rms_norm_eps)
    writer.add_rope_freq_base(json.loads((folder / "config.json").read_text())["rope_theta"])
    writer.add_rope_dimension_count(config.head_dim)
    writer.add_vocab_size(config.vocab_size)

    tokens = tokenizer.convert_ids_to_tokens(range(config.vocab_size))
    kinds, special = gguf.TokenType, tokenizer.added_tokens_decoder
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([kinds.CONTROL if i in special else kinds.NORMAL for i in range(len(tokens))])
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer)

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config.num_hidden_layers)
    for name, weight in model.named_parameters():
        if "q_proj" in name or "k_proj" in name:
            # llama.cpp lays the rows that rotate together side by side.
            halves = weight.reshape(-1, 2, config.head_dim // 2, config.hidden_size)
            weight = halves.transpose(1, 2).reshape(weight.shape)
        writer.add_tensor(names.get_name(name, try_suffixes=[".weight"]), weight.detach().numpy())
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
messages = [{"role": "user", "content": question}]
text = tokenizer.apply_chat_template(messages, add_generation_prompt=True, tokenize=False)
prompt = torch.tensor([tokenizer.encode(text, add_special_tokens=False)])

original = load()
write_gguf(original, tokenizer, folder / "f32.gguf")
logits = {"model.safetensors": original(prompt).logits[0, -1].tolist()}
for name, (kind, overrides) in QUANTIZED.items():
    flags = [word for override in overrides for word in ("--tensor-type", override)]
    quantize(*flags, folder / "f32.gguf", folder / f"{name}.gguf", kind)
    quantize("--allow-requantize", folder / f"{name}.gguf", folder / f"f32-of-{name}.gguf", "F32")
    logits[f"{name}.gguf"] = load(gguf_file=f"{name}.gguf")(prompt).logits[0, -1].tolist()
(folder / "logits.json").write_text(json.dumps(logits))
