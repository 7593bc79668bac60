"""Jobs on local processes or on a Dask cluster, under a time limit that holds inside a C call.

Every job goes through `_exchange`, which hands it to a worker process. A local thread or a Dask task calls that.
"""

from __future__ import annotations

import atexit
import contextlib
import os
import pickle
import sys
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from functools import cache
from queue import SimpleQueue
from threading import Event, Lock, Thread
from typing import TYPE_CHECKING, TypeVar

import cloudpickle

from theorycheck.errors import InputError
from theorycheck.worker import Stopped, Worker, surroundings

if TYPE_CHECKING:
    from distributed import Client, Future

__all__ = ["Stopped", "aside", "attempt", "prepare", "run", "usable_cores"]

Job = TypeVar("Job")
Outcome = TypeVar("Outcome")

CONNECT_SECONDS = 10
# How long a cluster may be without any worker.
WORKERLESS_SECONDS = 15
_idle: list[Worker] = []


def usable_cores() -> int:
    """The number of cores on which this process may run."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def check_seconds(seconds: float) -> None:
    """Refuse a time limit in which nothing can be done."""
    if not seconds > 0:
        raise InputError(f"the time limit must be above 0, not {seconds}")


def run(
    function: Callable[[Job], Outcome],
    jobs: Iterable[Job],
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    seconds: float | None = None,
    progress: str = "",
) -> Iterator[Outcome | Stopped]:
    """`function(job)` for each job, in order, each as soon as it and those before it are done.

    A job that outlives `seconds`, exhausts memory or the stack, or loses its process gives `Stopped`. Any other
    exception is raised here. `progress` labels a bar, shown if standard error is a terminal. Workers outlive the
    call, so a job must carry all that it needs: later changes to this process's globals do not reach them.
    """
    outcomes = attempt(function, jobs, workers=workers, scheduler=scheduler, seconds=seconds, progress=progress)
    with contextlib.closing(outcomes):
        for outcome in outcomes:
            if isinstance(outcome, Stopped) and outcome.error:
                raise outcome.error
            yield outcome


def attempt(
    function: Callable[[Job], Outcome],
    jobs: Iterable[Job],
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    seconds: float | None = None,
    progress: str = "",
) -> Generator[Outcome | Stopped, None, None]:
    """As `run`, but a job that raises gives `Stopped` with its error, and the rest go on."""
    if workers is not None and workers < 1:
        raise InputError(f"the number of workers must be at least 1, not {workers}")
    tasks = [(function, job, seconds) for job in jobs]
    workers = min(workers or usable_cores(), len(tasks))
    if scheduler:
        answers = _on_cluster(tasks, scheduler)
    elif workers > 1:
        answers = _on_threads(tasks, workers)
    else:
        answers = (_exchange(cloudpickle.dumps(task)) for task in tasks)
    with contextlib.closing(answers):
        shown = progress and len(tasks) > 1 and sys.stderr is not None and sys.stderr.isatty()
        yield from map(pickle.loads, _with_bar(answers, len(tasks), progress) if shown else answers)


def prepare(workers: int | None, spare: int) -> None:
    """Start the workers for some jobs, and spare ones for so many jobs that will be run while those are under way.

    By then there will be threads, so a worker could not be forked and would have to import everything again.
    """
    count = workers or usable_cores()
    if count > 1:
        _idle.extend([_take() for _ in range(count + min(max(spare, 1), count))])


@contextlib.contextmanager
def aside(function: Callable[[Job], Outcome], job: Job) -> Iterator[Callable[[], Outcome | Stopped]]:
    """Start one job on a local worker, without a time limit. It gives a function that waits for the outcome."""
    with _borrowed() as worker:
        worker.send(cloudpickle.dumps((function, job, None)))
        yield cache(lambda: pickle.loads(worker.receive()))


def _with_bar(answers: Iterator[bytes], total: int, label: str) -> Iterator[bytes]:
    from tqdm import tqdm

    with tqdm(total=total, desc=label, leave=False, file=sys.stderr) as bar:
        for answer in answers:
            bar.update()
            # The caller may print the result, on the bar's line.
            bar.clear()
            yield answer
            bar.refresh()


def _take() -> Worker:
    while True:
        try:
            worker = _idle.pop()
        except IndexError:
            return Worker()
        if worker.surroundings == surroundings() and worker.alive():
            return worker
        _retire(worker)


def _retire(worker: Worker) -> None:
    worker.kill()
    worker.close()


@contextlib.contextmanager
def _borrowed() -> Iterator[Worker]:
    worker = _take()
    try:
        yield worker
    finally:
        (_idle.append if worker.usable else _retire)(worker)


def _exchange(request: bytes) -> bytes:
    with _borrowed() as worker:
        return worker.exchange(request)


def _on_threads(tasks: Iterable[object], workers: int) -> Generator[bytes, None, None]:
    """Threads keep the workers busy. An executor would finish every job at exit, even after Ctrl-C."""
    waiting = deque((task, SimpleQueue[bytes | BaseException]()) for task in tasks)
    replies = deque(reply for _, reply in waiting)
    busy: set[Worker] = set()
    lock, stopped = Lock(), Event()

    def exchange(request: bytes) -> bytes:
        with _borrowed() as worker:
            with lock:
                if stopped.is_set():
                    return b""
                busy.add(worker)
            answer = worker.exchange(request)
            with lock:
                busy.remove(worker)
            return answer

    def serve() -> None:
        with contextlib.suppress(IndexError):
            while not stopped.is_set():
                task, reply = waiting.popleft()
                try:
                    reply.put(exchange(cloudpickle.dumps(task)))
                except BaseException as error:  # noqa: BLE001 (it is raised again in the caller's thread)
                    reply.put(error)

    def stop() -> None:
        with lock:
            stopped.set()
            for worker in busy:
                worker.kill()
        for thread in filter(Thread.is_alive, threads):
            thread.join()

    # Start the processes before the threads, while they can still be forked.
    _idle.extend([_take() for _ in range(workers)])
    threads = [Thread(target=serve, daemon=True) for _ in range(workers)]
    atexit.register(stop)
    try:
        for thread in threads:
            thread.start()
        while replies:
            if isinstance(answer := replies.popleft().get(), BaseException):
                raise answer
            yield answer
    finally:
        stop()
        atexit.unregister(stop)


def _on_cluster(tasks: Iterable[object], scheduler: str) -> Generator[bytes, None, None]:
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise InputError("a scheduler needs the `cluster` extra: pip install 'dask[distributed]'") from None
    try:
        client = Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot reach a Dask scheduler at {scheduler}: {error}") from None
    from concurrent.futures import CancelledError

    with _muted("distributed.client"), client:
        try:
            futures = deque(client.map(_exchange, [cloudpickle.dumps(task) for task in tasks], pure=False))
            while futures:
                yield _awaited(futures.popleft(), client, scheduler)
        except (CancelledError, OSError):
            raise InputError(f"the Dask cluster at {scheduler} was lost before all jobs were done") from None
        except KilledWorker:
            raise InputError(f"the workers of the Dask cluster at {scheduler} keep dying; see their logs") from None


@contextlib.contextmanager
def _muted(name: str) -> Iterator[None]:
    """Silence a library's log. Dask's client logs tracebacks for what it also raises."""
    import logging

    logger = logging.getLogger(name)
    was_disabled, logger.disabled = logger.disabled, True
    try:
        yield
    finally:
        logger.disabled = was_disabled


def _awaited(future: Future[bytes], client: Client, scheduler: str) -> bytes:
    """The result of a task, which is waited for as long as the cluster has workers."""
    workerless = 0
    while workerless < WORKERLESS_SECONDS:
        with contextlib.suppress(TimeoutError):
            future.exception(timeout=1)  # Only waits: to fetch a large result may take longer.
            return bytes(future.result())
        workerless = 0 if client.status == "running" and client.nthreads() else workerless + 1
    raise InputError(f"the Dask scheduler at {scheduler} has had no worker for {WORKERLESS_SECONDS} s; start one")


@atexit.register
def _retire_all() -> None:
    while _idle:
        _retire(_idle.pop())


def _disown() -> None:
    while _idle:
        _idle.pop().close()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_disown)
