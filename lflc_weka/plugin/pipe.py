"""The worker's frames. This imports nothing heavy, so that a worker notices at once if its host has gone."""

import os
import struct
import sys
import threading
from collections.abc import Iterator
from queue import SimpleQueue

PROTOCOL = 0x4C464C01
_HEAD = struct.Struct(">ii")


class Pipe:
    def __init__(self) -> None:
        # Replies get a private copy of standard output, so that nothing a library prints can corrupt them.
        self._replies = os.fdopen(os.dup(1), "wb")
        os.dup2(2, 1)
        self._requests: SimpleQueue[bytes] = SimpleQueue()
        threading.Thread(target=self._listen, daemon=True).start()

    def _listen(self) -> None:
        """Keep reading even during a long fit: the end of input is the only sign that the host has gone."""
        with open(0, "rb", closefd=False) as stream:
            while len(head := stream.read(_HEAD.size)) == _HEAD.size:
                protocol, length = _HEAD.unpack(head)
                if protocol != PROTOCOL:
                    print(
                        "The plugin is from another release; run `lflc plugin install` again.",
                        file=sys.stderr,
                        flush=True,
                    )
                    os._exit(2)
                if len(request := stream.read(length)) == length:
                    self._requests.put(request)
        os._exit(0)

    def __iter__(self) -> Iterator[bytes]:
        while True:
            yield self._requests.get()

    def reply(self, content: bytes) -> None:
        self._replies.write(_HEAD.pack(PROTOCOL, len(content)) + content)
        self._replies.flush()
