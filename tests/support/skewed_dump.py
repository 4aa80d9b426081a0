"""A made-up MindIE dump whose counts are skewed, and the figures that it must give."""

import json
import random
from dataclasses import dataclass
from pathlib import Path


@dataclass
class SkewedDump:
    layers: int = 5
    ranks: int = 4
    slots: int = 3
    skew: float = 1.0

    def counts(self, stage: str) -> list[list[int]]:
        """By MoE layer, then column."""
        draw = random.Random(f"{stage} {self}")
        columns = range(self.ranks * self.slots)
        return [
            [1 + int(1000 * draw.lognormvariate(0, self.skew)) for _ in columns] for _ in range(self.layers)
        ]

    def of_rank(self, row: list[int], rank: int) -> list[int]:
        return row[rank * self.slots : (rank + 1) * self.slots]

    def imbalance(self, stage: str) -> float:
        loads = [[sum(self.of_rank(row, rank)) for rank in range(self.ranks)] for row in self.counts(stage)]
        return sum(map(max, loads)) / (sum(map(sum, loads)) / self.ranks)

    def write(self, folder: Path) -> Path:
        for stage in "prefill", "decode":
            (folder / stage).mkdir(parents=True)
            counts = self.counts(stage)
            for rank in range(self.ranks):
                lines = [",".join(map(str, self.of_rank(row, rank))) + "\n" for row in counts]
                (folder / stage / f"{stage}_{rank}.csv").write_text("".join(lines))
        config = {"num_moe_layers": self.layers, "num_of_experts": self.ranks * self.slots}
        (folder / "model_gen_config.json").write_text(json.dumps(config))
        return folder
