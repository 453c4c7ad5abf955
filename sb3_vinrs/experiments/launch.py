"""Runs jobs side by side: on this machine's cores, or on a cluster through submitit."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Iterator
from multiprocessing import forkserver, resource_tracker
from multiprocessing.connection import wait
from pathlib import Path
from typing import Any

import cloudpickle
import submitit

from sb3_vinrs.experiments import worker
from sb3_vinrs.experiments.errors import UsageError, one_line
from sb3_vinrs.experiments.job import Job


def _execute_while_parent_lives(pickled_job: bytes) -> None:
    # After a kill, an orphan would compete with the resumed comparison for the same run.
    def exit_with_parent() -> None:
        multiprocessing.parent_process().join()  # type: ignore[union-attr]
        os._exit(1)

    threading.Thread(target=exit_with_parent, daemon=True).start()
    worker.execute(pickled_job)


def _note_death(job: Job, cause: str) -> None:
    job.folder.mkdir(parents=True, exist_ok=True)
    with job.log_file.open("a", encoding="utf-8") as log:
        print(f"\n{cause}", file=log)


def _process_context() -> Any:
    if os.name == "nt":
        return multiprocessing.get_context("spawn")
    forkserver.set_forkserver_preload([worker.__name__, "torch._dynamo"])  # Seconds of imports, paid once.
    resource_tracker.ensure_running()  # First, because starting it lifts the block below.
    # The server inherits the block, so Ctrl-C cannot cut its imports short. The parent kills the workers itself.
    previous = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        forkserver.ensure_running()
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, previous)
    return multiprocessing.get_context("forkserver")


def run_locally(jobs: list[Job], workers: int) -> Iterator[Job]:
    """Yields each job as it ends. One process a job keeps crashes and memory apart."""
    if not jobs:
        return
    context = _process_context()
    waiting = jobs[::-1]
    running: dict[Any, tuple[Any, Job]] = {}
    try:
        while waiting or running:
            while waiting and len(running) < workers:
                job = waiting.pop()
                process = context.Process(target=_execute_while_parent_lives, args=(cloudpickle.dumps(job),))
                process.start()
                running[process.sentinel] = process, job
            for sentinel in wait(running):
                process, job = running.pop(sentinel)
                process.join()
                if process.exitcode:
                    _note_death(job, f"the process died with exit code {process.exitcode}")
                yield job
    finally:
        for process, _ in running.values():
            process.kill()


def run_on_cluster(jobs: list[Job], folder: Path, cluster: str, parameters: dict[str, Any]) -> Iterator[Job]:
    """Submits one job array, and yields each job as it ends. Leaving early cancels the rest."""
    try:
        executor = submitit.AutoExecutor(folder, cluster=cluster)
        executor.update_parameters(**{"name": "sb3-vinrs", "timeout_min": 24 * 60} | parameters)
    except (RuntimeError, NameError, ValueError, AssertionError) as error:
        raise UsageError(f"cannot submit to {cluster}: {one_line(error)[:300]}") from error
    submitted = executor.map_array(worker.execute, [cloudpickle.dumps(job) for job in jobs])
    job_of = {remote.job_id: job for remote, job in zip(submitted, jobs, strict=True)}
    try:
        for remote in submitit.helpers.as_completed(submitted, poll_frequency=2):
            job = job_of.pop(remote.job_id)
            if not job.finished and remote.exception() is not None:
                _note_death(job, f"cluster job {remote.job_id} ended in state {remote.state}")
            yield job
    finally:
        for remote in submitted:
            if remote.job_id in job_of:
                remote.cancel(check=False)
