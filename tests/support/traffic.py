"""Made-up PyTorch jobs whose traffic can be worked out by hand. Times are microseconds, and sizes MB."""

from collections import defaultdict

from tests.support.kineto import Trace, call

MB_PER_US = 0.025  # of a 200 Gb/s port
STEP = 100_000


class Traffic:
    """Each step opens with barriers, which align the clocks. The first of them starts at time 0."""

    def __init__(self, world, per_host=1, steps=1, barriers=6):
        self.world, self.per_host, self.steps = world, per_host, steps
        self.groups = {"0": list(range(world))}
        self.kernels = defaultdict(list)
        for number in range(barriers):
            for rank in range(world):
                self.kernels[rank].append((number * 100, 10, call("barrier", "0", 0)))

    def group(self, members, name=None):
        name = name or "_".join(map(str, members))
        self.groups[name] = list(members)
        return name

    def send(self, src, dst, mb, start, duration=None, posted=None, group=None):
        """The receive is `posted` at some earlier time, and waits."""
        group = group or self.group(sorted([src, dst]))
        elements = round(mb * 1e6 / 4)
        end = start + (duration or mb / MB_PER_US)
        posted = start if posted is None else posted
        self.kernels[src].append((start, end - start, call("send", group, elements, **{"Dst Rank": dst})))
        self.kernels[dst].append((posted, end - posted, call("recv", group, elements, **{"Src Rank": src})))
        return self

    def collective(self, name, members, mb, start, duration, jitter=lambda: 0):
        args = call(name, self.group(members), round(mb * 1e6 / 4))
        for rank in members:
            self.kernels[rank].append((start, duration + jitter(), args))
        return self

    def write(self, folder, clocks=None, hosts=True):
        """`clocks` has what some hosts' clocks are ahead by."""
        for rank in range(self.world):
            host = rank // self.per_host
            groups = [(name, "undefined", ranks) for name, ranks in self.groups.items() if rank in ranks]
            trace = Trace(rank, self.world, groups=groups, **({"host_name": f"n{host}"} if hosts else {}))
            for step in range(self.steps):
                origin = step * STEP + (clocks or {}).get(host, 0)
                trace.step(step + 1, origin - 100, STEP)
                for start, duration, args in sorted(self.kernels[rank], key=lambda kernel: kernel[0]):
                    trace.kernel("ncclDevKernel_Generic", origin + start, duration, args=args)
            trace.write(folder / f"rank{rank}.json")
        return folder

    def cables(self, path, per_leaf, uplinks=None):
        """Leaves of `per_leaf` ranks each, with this many 200 Gb/s cables to one spine."""
        rows = ["kind,node,device,rank,switch,port,gbps,count"]
        rows += [
            f"nic,n{rank // self.per_host},{rank % self.per_host},{rank},leaf{rank // per_leaf},p{rank},200,1"
            for rank in range(self.world)
        ]
        leaves = range(-(-self.world // per_leaf)) if uplinks else ()
        rows += [f"uplink,leaf{leaf},,,spine,,200,{uplinks}" for leaf in leaves]
        path.write_text("\n".join(rows) + "\n")
        return path
