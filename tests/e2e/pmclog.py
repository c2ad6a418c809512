"""Records of hwpmc's log, packed and unpacked apart from the program."""
import struct

CLOSELOG, DROPNOTIFY, INITIALIZE, PMCALLOCATE = 1, 2, 3, 5
PROCCSW, PROCEXEC, PROCFORK, MAP_IN, CALLCHAIN = 8, 9, 11, 14, 16
THR_CREATE, PROC_CREATE = 18, 20


def record(kind, layout="", *values, tsc=0):
    """The spare word is stale, as in real logs."""
    body = struct.pack("<" + layout, *values)
    header = 0xEE << 24 | kind << 16 | 16 + len(body)
    return struct.pack("<IIQ", header, 0xDEADC0DE, tsc) + body


def initialize(version=10, tsc_hz=2_000_000_000):
    return record(INITIALIZE, "IIQQQ64s", version << 24, 1, tsc_hz, 5, 6,
                  b"AuthenticAMD-23-31-0\0stale")


def allocate(cpu, rate=1_000_000, event=0x76, mode=0, row=1):
    return record(PMCALLOCATE, "IIIIQ", cpu << 20 | mode << 16 | row, event,
                  0x280, 0, rate)


def process(pid, name):
    return record(PROC_CREATE, "II20s", pid, 0, name)


def thread(tid, pid, name):
    return record(THR_CREATE, "IIII20s", tid, pid, 0, 0, name)


def sample(tsc, cpu=0, pid=0, tid=0, chain=(0xFFFFFFFF80000010,), row=1,
           user=False):
    return record(CALLCHAIN, f"IIII{len(chain)}Q", pid, tid, cpu << 20 | row,
                  cpu << 16 | user, *chain, tsc=tsc)


def records(data):
    """Each record's type, TSC and body."""
    at = 0
    while at < len(data):
        size, kind, magic, _, tsc = struct.unpack_from("<HBBIQ", data, at)
        assert magic == 0xEE and size % 4 == 0 and at + size <= len(data)
        yield kind, tsc, data[at + 16:at + size]
        at += size


def samples(data):
    for kind, tsc, body in records(data):
        if kind == CALLCHAIN:
            pid, tid, _, flags, *chain = struct.unpack(
                f"<IIII{len(body) // 8 - 2}Q", body)
            yield {"tsc": tsc, "pid": pid, "tid": tid, "cpu": flags >> 16,
                   "usermode": bool(flags & 1), "pc": list(map(hex, chain))}
