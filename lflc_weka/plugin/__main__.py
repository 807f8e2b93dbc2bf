"""The worker process that the Java plugins start."""

from lflc_weka.plugin.pipe import Pipe
from lflc_weka.startup import prepare_process


def serve() -> None:
    prepare_process()
    import numpy  # noqa: F401  (before any thread waits on the pipe; see Pipe)

    pipe = Pipe()
    from lflc_weka.plugin.worker import Worker

    worker = Worker()
    for request in pipe:
        pipe.reply(worker.answer(request))


serve()
