"""Joining and chat, taking turns with version 1.0 as Git has it.

python -m bench.beside_release
"""

import sys
from functools import partial

from bench import chat
from bench.join import ROUNDS, host_and_join
from bench.rig import print_row, rig
from tests.directories import DirectoryProcess
from tests.release import install_release


def main() -> None:
    today = ["env", sys.executable, "-P"]
    release = ["env", *(f"{name}={value}" for name, value in install_release().items()), sys.executable]
    print("| What | Now | 1.0 | Ratio |\n|---|---|---|---|")
    with rig() as bench, DirectoryProcess(bench.folder / "directory") as directory:
        for place, options in {"on the LAN": (), "with a directory": ("--directory", directory.url)}.items():
            joins = [
                host_and_join(bench, *options, program=[*python, "-m", "peer"])
                for python in [today, release] * ROUNDS
            ]
            for column, what in enumerate(("The code shows", "Seated")):
                times = [each[column] for each in joins]
                print_row(f"{what}, {place}, s", times[::2], times[1::2])
        for members in chat.MEMBERS:
            chat.compare(
                members, *(partial(chat.peerlobby, bench, members, each) for each in (today, release))
            )


if __name__ == "__main__":
    main()
