"""The worker's frames. This imports nothing heavy, so that a worker notices at once if its host has gone."""

import os
import struct
import sys
import threading
from collections.abc import Iterator
from queue import SimpleQueue

from lflc_weka.startup import private_pipes

PROTOCOL = 0x4C464C02
_HEAD = struct.Struct(">ii")


class Pipe:
    """The requests that come on standard input, and the way to reply."""

    def __init__(self) -> None:
        # On Windows, loading a library such as NumPy hangs while a thread waits on standard input (NumPy's issue
        # 24290). So the listener starts only once the pipe has stopped being standard input.
        self._incoming, self._outgoing = private_pipes()
        self._requests: SimpleQueue[bytes] = SimpleQueue()
        threading.Thread(target=self._listen, daemon=True).start()

    def _listen(self) -> None:
        """Keep reading even during a long fit: the end of input is the only sign that the host has gone."""
        while True:
            protocol, length = _HEAD.unpack(self._read(_HEAD.size))
            if protocol != PROTOCOL:
                print("The plugin is from another release; run `lflc plugin install` again.", file=sys.stderr)
                os._exit(2)
            self._requests.put(self._read(length))

    def _read(self, length: int) -> bytes:
        content = self._incoming.read(length)
        if len(content) < length:
            os._exit(0)
        return content

    def __iter__(self) -> Iterator[bytes]:
        while True:
            yield self._requests.get()

    def reply(self, content: bytes) -> None:
        self._outgoing.write(_HEAD.pack(PROTOCOL, len(content)) + content)
        self._outgoing.flush()
