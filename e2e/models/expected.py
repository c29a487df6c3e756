"""Writes expected.json beside this file: what PyTorch gives for ResNet-18, MiniLM and a tiny Llama.

    pip install torch transformers timm
    python3 e2e/models/expected.py && npm run format
"""

import itertools
import json
from pathlib import Path

import numpy as np
import timm
import tokenizers
import torch
import transformers

torch.set_grad_enabled(False)


def short(tensor):
    return [round(value, 6) for value in tensor.flatten().tolist()]


def picture(size):
    """[3, size, size]. It is `picture` in samples.mjs."""
    y, x = np.mgrid[:size, :size]
    return torch.tensor(np.stack([x, np.where(((x >> 4) + (y >> 4)) % 2, 220, 30), y]))


def resnet():
    model = timm.create_model("resnet18.a1_in1k", pretrained=True).eval()
    # At this size, timm's transform crops the picture but does not scale it.
    size = 235
    transform = timm.data.create_transform(**timm.data.resolve_model_data_config(model))
    logits = model(transform(picture(size) / 255)[None])[0]
    chances, classes = logits.softmax(0).topk(5)
    names = timm.data.ImageNetInfo()
    return {
        "size": size,
        "logits": short(logits),
        "chances": short(chances),
        "labels": [names.index_to_description(i, detailed=False) for i in classes.tolist()],
    }


def minilm():
    name = "sentence-transformers/all-MiniLM-L6-v2"
    query = "How do I bake bread?"
    passages = [
        "Knead the dough, then let it rise in a warm place for an hour, until it has doubled.",
        "Cats <b>sleep</b>.",
        "The café in Zürich opens at 7.",
    ]
    # The last one is cut short.
    texts = [query, *passages, "The sea is very wide. " * 60]
    tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    batch = tokenizer(texts, padding=True, truncation=True, max_length=256, return_tensors="pt")
    states = transformers.AutoModel.from_pretrained(name)(**batch).last_hidden_state
    mask = batch["attention_mask"][..., None]
    vectors = torch.nn.functional.normalize((states * mask).sum(1) / mask.sum(1))
    return {
        "query": query,
        "passages": passages,
        "scores": short(vectors[1:-1] @ vectors[0]),
        "texts": texts,
        "vectors": short(vectors),
    }


def levels(seed, tensor, count):
    """It is `level` in tiny.mjs."""
    mix = (np.arange(count, dtype=np.uint32) + 65536 * tensor + 1) * 0x9E3779B1 ^ seed
    mix = (mix ^ (mix >> 15)) * 0x85EBCA6B
    mix = (mix ^ (mix >> 13)) * 0xC2B2AE35
    return torch.tensor((mix >> 28).astype(np.float32)) - 8


def tiny_llama(seed):
    """Two turns of greedy chat, or None if a reply does not end soon or hangs on a near tie."""
    merges = ["Ġ t", "h e", "Ġt he"]
    tokens = ["<|start|>", "<|end|>", "Ġ", "Ċ", *map(chr, range(33, 127)), "Ġt", "he", "Ġthe"]
    template = (
        "{% for m in messages %}<|start|>{{ m.role[0] + ':' + m.content }}<|end|>{% endfor %}"
        "{% if add_generation_prompt %}<|start|>a:{% endif %}"
    )
    config = {
        "model_type": "llama",
        "vocab_size": len(tokens),
        "num_hidden_layers": 2,
        "hidden_size": 64,
        "intermediate_size": 96,
        "num_attention_heads": 4,
        "num_key_value_heads": 2,
        "head_dim": 32,
        "rms_norm_eps": 1e-3,
        "max_position_embeddings": 72,
        "tie_word_embeddings": False,
        "rope_theta": 500,
        "rope_scaling": {
            "rope_type": "llama3",
            "factor": 8.0,
            "low_freq_factor": 1.0,
            "high_freq_factor": 4.0,
            "original_max_position_embeddings": 48,
        },
    }
    model = transformers.LlamaForCausalLM(transformers.LlamaConfig(**json.loads(json.dumps(config))))
    weights = model.eval().state_dict()
    for tensor, weight in enumerate(weights.values()):
        values = levels(seed, tensor, weight.numel()) / 32 + (weight.dim() == 1)
        weight.copy_(values.reshape(weight.shape))

    vocabulary = {token: id for id, token in enumerate(tokens)}
    bpe = tokenizers.Tokenizer(tokenizers.models.BPE(vocabulary, [tuple(m.split()) for m in merges]))
    bpe.pre_tokenizer = tokenizers.pre_tokenizers.ByteLevel(add_prefix_space=False)
    bpe.decoder = tokenizers.decoders.ByteLevel()
    bpe.add_special_tokens(tokens[:2])
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=bpe, chat_template=template)

    messages, turns = [], []
    for question in ["<b>Hi</b> there", "And then?"]:
        messages.append({"role": "user", "content": question})
        text = tokenizer.apply_chat_template(messages, add_generation_prompt=True, tokenize=False)
        prompt, reply = bpe.encode(text).ids, []
        while reply[-1:] != [1]:
            best = model(torch.tensor([prompt + reply])).logits[0, -1].topk(2)
            if len(reply) > 12 or best.values[0] - best.values[1] < 0.01:
                return None
            reply.append(best.indices[0].item())
        if len(reply) < 6:
            return None
        messages.append({"role": "assistant", "content": bpe.decode(reply)})
        logits = short(model(torch.tensor([prompt])).logits[0, -1])
        turns.append({"question": question, "prompt": prompt, "logits": logits, "reply": bpe.decode(reply)})

    unscaled = config["rope_theta"] ** -(torch.arange(0, 32, 2) / 32)
    return {
        "seed": seed,
        "config": config,
        "shapes": {name: list(weight.shape) for name, weight in weights.items()},
        "ropeFactors": short(unscaled / model.model.rotary_emb.inv_freq),
        "tokens": tokens,
        "merges": merges,
        "template": template,
        "turns": turns,
    }


tiny = next(filter(None, map(tiny_llama, itertools.count())))
answers = {"resnet": resnet(), "minilm": minilm(), "tiny": tiny}
Path(__file__).with_name("expected.json").write_text(json.dumps(answers, indent=1) + "\n")
