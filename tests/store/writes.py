from gamehall.store.base import Listing, Write

NEWEST = (10**18, "")


def write(match_id, position, *, key=None, at=0, wake=None, listing=None, by=""):
    """A write whose entry and record say which one it is."""
    label = f"{match_id}@{position}{by}"
    return Write(match_id, position, at, key, f"entry {label}".encode(), label.encode(), wake, listing)


def listing(*players, created=1, open=False, running=False, ended=False):
    """A player is an id, or an id and a lease."""
    return Listing(created, open, running, [(p, None) if isinstance(p, str) else p for p in players], ended)


async def land(store, *writes):
    """Commit writes one after another. Each must land."""
    for each in writes:
        assert list(await store.commit([each])) == [True]
