"""Run tasks on a Dask cluster, whose workers need none of the user's files."""

import pickle
import sys
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from types import ModuleType
from typing import Any

from lflc_weka.data.dataset import Dataset
from lflc_weka.errors import Audience, LflcError, argument_error
from lflc_weka.experiments.tasks import Finished, Task
from lflc_weka.user_code import is_users_file

CONNECT_SECONDS = 10


def run_on_cluster(
    tasks: Sequence[Task], datasets: Mapping[str, Dataset], scheduler: str
) -> Iterator[tuple[Task, Finished | str]]:
    """Each task with its outcome, as they finish."""
    try:
        from distributed import Client, as_completed
    except ImportError:
        raise argument_error('`scheduler` needs Dask: pip install "dask[distributed]"') from None
    packed_tasks = _packed(tasks)
    try:
        client = Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise LflcError(f"No Dask scheduler answers at {scheduler}: {error}") from None
    with client, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        if not client.nthreads():
            warnings.warn(f"{scheduler} has no workers yet; waiting for one", stacklevel=2)
        # As a task's input the data stays with the scheduler. Scattered, it would be lost with the worker holding it.
        needed = {task.listing.result.dataset for task in tasks}
        shipped = {name: client.submit(pickle.loads, pickle.dumps(datasets[name])) for name in needed}
        futures = {}
        for order, (task, packed) in enumerate(zip(tasks, packed_tasks)):
            data = shipped[task.listing.result.dataset]
            futures[client.submit(_run_packed, packed, data, Audience.types_commands, pure=False, priority=-order)] = (
                task
            )
        for future in as_completed(futures, loop=client.loop):
            try:
                outcome = future.result()
            except Exception as error:
                outcome = f"{type(error).__name__}: {error}"
            # Forgetting the future frees the trial's scores on the worker.
            yield futures.pop(future), outcome


def _run_packed(packed: bytes, data: Dataset, types_commands: bool) -> Finished | str:
    Audience.types_commands = types_commands  # A failure's reason is for whoever sent the task.
    return pickle.loads(packed).run(data)


def _packed(tasks: Sequence[Task]) -> list[bytes]:
    """Pickles that carry the user's own code. The scheduler only passes them on."""
    import cloudpickle

    with _pickled_by_value(cloudpickle, _own_modules()):
        try:
            return [cloudpickle.dumps(task) for task in tasks]
        except (pickle.PicklingError, TypeError) as error:
            raise LflcError(f"A learner cannot be sent to the workers: {error}") from None


def _own_modules() -> list[ModuleType]:
    """The imported modules that are not installed, and which a worker may therefore lack."""
    own = []
    for name, module in list(sys.modules.items()):
        file = getattr(module, "__dict__", {}).get("__file__") or ""
        if is_users_file(file) and module.__name__ == name:
            own.append(module)
    return own


@contextmanager
def _pickled_by_value(cloudpickle: Any, modules: list[ModuleType]) -> Iterator[None]:
    already = cloudpickle.list_registry_pickle_by_value()
    added = [module for module in modules if module.__name__ not in already]
    for module in added:
        cloudpickle.register_pickle_by_value(module)
    try:
        yield
    finally:
        for module in added:
            cloudpickle.unregister_pickle_by_value(module)
