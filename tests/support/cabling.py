"""A simulated job whose data-parallel rings overload the uplinks of made-up switches."""

RINGS = "--strategy tp=8,dp={hosts} --steps 2 --layers 1"


def write_thin_uplinks(path, hosts, leaf="leaf{}"):
    """A leaf for each host of eight cards, whose uplinks carry half of what the cards can send."""
    rows = ["kind,node,device,rank,switch,port,gbps,count"]
    for host in range(hosts):
        rows += [f"nic,n{host},{card},{host * 8 + card},{leaf.format(host)},,200,1" for card in range(8)]
        rows.append(f"uplink,{leaf.format(host)},,,spine,,400,2")
    path.write_text("\n".join(rows) + "\n")
    return path
