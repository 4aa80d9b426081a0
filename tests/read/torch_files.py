"""Has PyTorch save counts in many ways, into the folder given. Prints each file's counts as JSON."""

import json
import sys
from pathlib import Path

import torch

folder, expected = Path(sys.argv[1]), {}


def save(name, counts, whole=None, **options):
    torch.save(counts if whole is None else whole, folder / f"{name}.pt", **options)
    counts = counts.detach().double()
    expected[name] = (counts.sum(0) if counts.dim() == 3 else counts).flatten().tolist()


torch.manual_seed(1)
floats = "float16 bfloat16 float32 float64 float8_e5m2 float8_e4m3fn float8_e5m2fnuz float8_e4m3fnuz"
for name in floats.split():
    save(
        name,
        torch.randint(0, min(int(torch.finfo(getattr(torch, name)).max), 10**12), (3, 8)).to(
            getattr(torch, name)
        ),
    )
for name in ["uint8", "int8", "uint16", "int16", "uint32", "int32", "uint64", "int64"]:
    save(
        name,
        torch.randint(0, min(torch.iinfo(getattr(torch, name)).max, 10**12), (3, 8)).to(getattr(torch, name)),
    )

base = torch.randint(0, 5000, (4, 6, 10), dtype=torch.int32)
save("transposed", base[1].t())
save("sliced", base[2, 1::2, 3:9:2])
save("broadcast", base[0, 0].expand(5, 10))
save("parameter", torch.nn.Parameter(base[0].float()))
save("专家 负载", base[3])
for protocol in 2, 3, 4:
    state = torch.nn.Linear(2, 2).state_dict()
    others = [None, True, -(2**70), 0.5, "text", (), (1, "a"), base.shape, torch.empty(0, 3), state, state]
    whole = {"rank": 0, "logical_count": base.permute(1, 0, 2), "others": others, 7: {"x": base[0, 0, 0]}}
    save(f"protocol{protocol}", whole["logical_count"], whole, pickle_protocol=protocol)
for device in "cuda:3", "npu:0":
    torch.serialization.location_tag = lambda _, device=device: device
    save(device[:-2], base[0])
torch.save(base[0], folder / "legacy.pt", _use_new_zipfile_serialization=False)
torch.save({"logical_count": base, "other": len}, folder / "function.pt")
print(json.dumps(expected))
