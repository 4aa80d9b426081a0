"""Made-up parallel jobs that have only a pattern of communication, with their groups worked out here."""

import itertools
import math
from collections import defaultdict
from dataclasses import dataclass

from tests.support.ascend import Capture, Work
from tests.support.kineto import Trace, call

PP_LAST, DP_LAST = "Megatron-LM(tp-cp-ep-dp-pp)", "Megatron-LM(tp-cp-pp-ep-dp)"
MICRO_BATCHES = 3
ASCEND_NAMES = {
    "allreduce": "allReduce",
    "all_to_all": "alltoall",
    "send": "send",
    "recv": "receive",
    "batch": "batchSendRecv",
}


def groups_along(axes, spanned):
    """`axes` maps names to sizes, fastest first."""
    groups = defaultdict(list)
    names = list(axes)[::-1]
    for rank, place in enumerate(itertools.product(*(range(axes[name]) for name in names))):
        groups[tuple(at for name, at in zip(names, place) if name not in spanned)].append(rank)
    return list(groups.values())


@dataclass
class Job:
    """`axes` are of tp, cp, ep, dp and pp, where dp stands for what ep leaves of the data axis."""

    axes: dict
    pairwise: bool = False  # neighbouring stages have a communicator of their own

    def __post_init__(self):
        spans = {"tp": {"tp"}, "cp": {"cp"}, "pp": {"pp"}, "dp_cp": {"dp", "ep", "cp"}}
        if "ep" in self.axes:
            spans |= {"ep": {"ep"}, "expert_dp_cp": {"dp", "cp"}}
        self.world = math.prod(self.axes.values())
        self.around = {
            kind: {rank: group for group in groups_along(self.axes, span) for rank in group}
            for kind, span in spans.items()
        }

    def stage(self, rank):
        return self.around["pp"][rank].index(rank)

    def program(self, rank):
        """The operations of a step as (operation, kind, members, peer): all forward, then all backward."""
        pipeline, stage = self.around["pp"][rank], self.stage(rank)

        def collective(operation, kind, times=1):
            members = self.around.get(kind, {}).get(rank, [])
            return [(operation, kind, members, None)] * times * (len(members) > 1)

        def exchange(operation, other):
            if not 0 <= other < len(pipeline):
                return []
            peer = pipeline[other]
            return [(operation, "pp", sorted([rank, peer]) if self.pairwise else pipeline, peer)]

        layers = (
            collective("allreduce", "tp", 2)
            + collective("batch", "cp", 2)
            + collective("all_to_all", "ep", 2)
        )
        forward = exchange("recv", stage - 1) + layers + exchange("send", stage + 1)
        backward = exchange("recv", stage + 1) + layers + exchange("send", stage - 1)
        gradients = collective("allreduce", "dp_cp") + collective("allreduce", "expert_dp_cp")
        return forward * MICRO_BATCHES + backward * MICRO_BATCHES + gradients

    def write_ascend(self, folder, labelled=False, sizes=None, omit=(), files=("steps", "communication")):
        for rank in set(range(self.world)) - set(omit):
            capture = Capture(rank, {1: (0, 10**8)}, [Work("MatMul", 1, 0, 10**4)], sizes=sizes or {})
            for number, (operation, kind, members, _) in enumerate(self.program(rank)):
                name = f"{kind}_of_{members[0]}_to_{members[-1]}"
                capture.groups[name] = kind, members
                capture.work.append(
                    Work(ASCEND_NAMES[operation], 1, 10**4 + number * 10**5, 5000, group=name)
                )
            if not labelled:
                capture.groups = {}
            capture.write(folder / f"rank{rank}", *files, *["metadata"] * (labelled or bool(sizes)))
        return folder

    def write_kineto(self, folder, omit=(), traffic=True, default_group_sends=False):
        """Its groups have no labels."""
        for rank in set(range(self.world)) - set(omit):
            trace, groups = Trace(rank, self.world).step(1, 0, 10**5).kernel("gemm", 990, 5), {}
            for number, (operation, kind, members, peer) in enumerate(self.program(rank)):
                if default_group_sends and kind == "pp":
                    args = call(operation, "0", **{"Dst Rank" if operation == "send" else "Src Rank": peer})
                else:
                    name = f"{list(self.around).index(kind) + 1}{members[0]:05}{members[-1]:05}"
                    groups[name] = members
                    args = call(operation, name)
                if traffic:
                    trace.kernel("ncclDevKernel_Generic", 1000 + number * 100, 5, args=args)
            listed = [("0", "default_pg", list(range(self.world)))]
            listed += [(name, "undefined", members) for name, members in groups.items()]
            trace.top = Trace(rank, self.world, groups=listed).top
            trace.write(folder / f"rank{rank}.json")
        return folder
