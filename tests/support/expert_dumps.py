"""Writers of made-up dumps of expert load, and readers of the answer."""

import json


def csv_text(rows):
    return "".join(",".join(map(str, row)) + "\n" for row in rows)


def put(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


def put_dump(folder, blocks_of_ranks, stage="decode", **config):
    """Each rank has a list of blocks, and a block has a row for each layer."""
    for rank, blocks in blocks_of_ranks.items():
        put(folder / stage / f"{stage}_{rank}.csv", "".join(map(csv_text, blocks)))
    put(folder / "model_gen_config.json", json.dumps({"num_moe_layers": len(blocks[0]), **config}))
    return folder


def deployment(layers):
    """Each layer has a list of experts for each device."""
    return {
        "moe_layer_count": len(layers),
        "layer_list": [
            {
                "layer_id": layer,
                "device_count": len(devices),
                "device_list": [
                    {"device_id": rank, "device_expert": ids} for rank, ids in enumerate(devices)
                ],
            }
            for layer, devices in enumerate(layers)
        ],
    }


def put_table(path, layers):
    return put(path, json.dumps(deployment(layers)))


def grid(document, field="visits"):
    """One field of the cells, with a row for each layer of the model."""
    rows = [[] for _ in document["layers"]]
    for cell in document["cells"]:
        rows[cell["layer"]].append(cell[field])
    return rows
