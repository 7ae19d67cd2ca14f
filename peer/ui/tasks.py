"""Runs a front end's side jobs for as long as its main one."""

import asyncio
from collections.abc import Coroutine
from typing import Any

Job = Coroutine[Any, Any, None]


async def alongside(main: Job, *side_jobs: Job) -> None:
    """Return when `main` does. The first failure of any job stops them all, and is raised as itself."""
    try:
        async with asyncio.TaskGroup() as group:
            tasks = [group.create_task(job) for job in side_jobs]
            await main
            for task in tasks:
                task.cancel()
    except ExceptionGroup as failures:
        raise failures.exceptions[0] from None
