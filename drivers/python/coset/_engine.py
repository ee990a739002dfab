"""The one thread that starts, uses and ends Kokkos, and uses HDF5.

Neither library may be used from several threads, and some versions of Kokkos only from the thread that started them.
The caller waits in Python, so it sees Ctrl-C at once and can report progress.
"""

import atexit
import os
import queue
import threading
import weakref
from collections.abc import Callable
from concurrent import futures
from typing import Any, TypeVar

from . import _core
from ._checks import counted, whole

T = TypeVar("T")

_POLL_SECONDS = 0.1


def built_backends() -> list[str]:
    """The back ends of this build, fastest first: that of a GPU, as "cuda" or "hip", then "openmp" and "serial"."""
    return _core.built_backends()


class Stored:
    """Holds terms that lie in Kokkos's memory, so that they can be freed before Kokkos ends."""

    def __init__(self, native: _core.PropagatedSum, is_on_ranks: bool = False) -> None:
        self.native = native
        self.is_on_ranks = is_on_ranks
        engine.stored.add(self)


class _Engine:
    def __init__(self) -> None:
        self._backend: _core.Backend | None = None
        self._threads: int | None = None
        self._is_child = False  # whether this process was forked
        self._is_forked = False  # whether that was after Kokkos had started
        self._refusal: str | None = None
        self._begin()

    def _begin(self) -> None:
        self.stored: weakref.WeakSet[Stored] = weakref.WeakSet()
        self._lock = threading.Lock()
        self._thread: threading.Thread | None = None
        self._jobs: queue.SimpleQueue[tuple[Callable[[], Any], futures.Future[Any]]] = queue.SimpleQueue()
        self._unfinished: dict[futures.Future[Any], _core.Watch | None] = {}

    def backend_name(self, name: str | None) -> str:
        """The back end that a call which asks for `name` runs on."""
        built = built_backends()
        if name is not None and name not in built:
            raise ValueError(f"this build has no back end {name!r}; it has {', '.join(built)}")
        return "serial" if self._is_forked else name or built[0]

    @property
    def running_threads(self) -> int:
        """The host threads that a call would find started."""
        return 0 if self._is_forked or self._refusal is not None else self._threads or 0

    def check_ranks(self) -> None:
        if self._is_child:
            raise RuntimeError(
                "this process was forked, so it is not one of the ranks, and would wait for them forever"
            )

    def call(
        self,
        work: Callable[[], T],
        watch: _core.Watch | None = None,
        poll: Callable[[], None] = lambda: None,
        waits_when_stopped: bool = False,
    ) -> T:
        """Does `work` on the thread, and calls `poll` meanwhile. An exception here, such as Ctrl-C, stops `watch`."""
        if self._refusal is not None:
            raise RuntimeError(self._refusal)
        future = self._submit(work, watch)
        try:
            while not futures.wait([future], _POLL_SECONDS).done:
                poll()
        except BaseException as error:
            if watch is not None:
                watch.stop()
            if not future.cancel() and waits_when_stopped and (ending := future.exception()) is not None:
                error.add_note(str(ending))
            raise
        poll()
        return future.result()

    def on_backend(
        self, work: Callable[[_core.Backend], T], name: str | None = None, threads: int | None = None
    ) -> Callable[[], T]:
        """Wraps `work` for `call`, so that it gets the back end. The first such work starts Kokkos."""
        chosen = self.backend_name(name)
        wanted = None if threads is None else whole("threads", threads, 1, 2**16)

        def with_backend() -> T:
            if self._backend is None:
                self._backend = _core.Backend(built_backends()[0], wanted or 0)
                self._threads = self._backend.threads()
            if wanted not in (None, self._threads) and chosen == "openmp":
                raise ValueError(
                    f"threads is {wanted}, but this process already runs on {counted(self._threads or 0, 'thread')}; "
                    "give it in the first call, or set OMP_NUM_THREADS"
                )
            self._backend.select(chosen)
            return work(self._backend)

        return with_backend

    def compute(self, work: Callable[[_core.Backend], T], name: str | None = None, threads: int | None = None) -> T:
        return self.call(self.on_backend(work, name, threads))

    def _submit(self, work: Callable[[], T], watch: _core.Watch | None) -> futures.Future[T]:
        future: futures.Future[T] = futures.Future()
        with self._lock:
            if self._thread is None:
                self._thread = threading.Thread(target=self._serve, name="coset", daemon=True)
                self._thread.start()
            self._unfinished[future] = watch
            self._jobs.put((work, future))
        return future

    def _serve(self) -> None:
        while True:
            self._do(*self._jobs.get())

    def _do(self, work: Callable[[], T], future: futures.Future[T]) -> None:
        try:
            try:
                if not future.set_running_or_notify_cancel():
                    return
                result = work()
            finally:
                del self._unfinished[future]
        except BaseException as error:
            future.set_exception(error)
        else:
            future.set_result(result)

    def end(self) -> None:
        self._refusal = "Coset has ended, since Python is exiting"
        for watch in list(self._unfinished.values()):
            if watch is not None:
                watch.stop()
        if self._thread is not None:
            self._submit(self._end_kokkos, None).result()

    def _end_kokkos(self) -> None:
        for stored in self.stored:
            stored.native.release()
        if self._backend is not None and not self._is_forked:
            self._backend.end()

    def after_fork(self) -> None:
        """The child has none of the parent's threads, and must never end the parent's Kokkos or free its GPU memory."""
        _core.keep_forever((self._backend, [stored.native for stored in self.stored]))
        self._is_child = True
        self._is_forked = self._backend is not None
        built = built_backends()
        advice = ", so it cannot use Coset; start workers with multiprocessing's 'spawn' or 'forkserver' method"
        if self._unfinished:
            self._refusal = "this process was forked during a call of Coset" + advice
        elif self._is_forked and (built[0] not in ("openmp", "serial") or "serial" not in built):
            self._refusal = f"this process was forked after its parent had started the back end {built[0]}" + advice
        self._begin()


engine = _Engine()
atexit.register(engine.end)
os.register_at_fork(after_in_child=engine.after_fork)
