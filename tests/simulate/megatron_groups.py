"""Prints the groups that megatron-core's rank generator makes for each of the cases in its argument."""

import json
import sys

from megatron.core.parallel_state import RankGenerator

if __name__ == "__main__":
    answers = [
        {kind: RankGenerator(**sizes).get_ranks(axes) for kind, (sizes, axes) in case.items()}
        for case in json.loads(sys.argv[1])
    ]
    print(json.dumps(answers))
