"""The `amgail` command, which hands over to one of the programs beside it."""

import importlib
import sys

from amgail.run_scripts import common
from amgail.settings import suggestion

# Command: module, summary. A file named inspect.py would hide the standard library's from its neighbours.
COMMANDS = {
    "train": ("train", "Train a policy from demonstrations"),
    "evaluate": ("evaluate", "Score a trained policy, or make a video of it"),
    "inspect": ("inspect_demos", "Show what a file of demonstrations holds"),
    "record": ("record", "Save episodes from a policy, or convert demonstrations"),
    "export": ("export", "Write a policy as ONNX or SavedModel"),
    "sweep": ("sweep", "Run every combination of some settings"),
    "report": ("report", "Turn a sweep into a page of tables and plots"),
    "diff_upstream": ("diff_upstream", "Show the original MGAIL code beside ours"),
    "benchmark": ("benchmark", "Time each feature, and training against the bare simulator"),
}


def main() -> None:
    command = sys.argv[1] if len(sys.argv) > 1 else "--help"
    if command in ("--help", "-h", "help"):
        print("Usage: amgail COMMAND [--help] [--name=value ...]\n")
        print("\n".join(f"  {name:<15}{summary}" for name, (_, summary) in COMMANDS.items()))
    elif command in COMMANDS:
        program = importlib.import_module(f"amgail.run_scripts.{COMMANDS[command][0]}")
        common.run(program.main, program.FLAGS, sys.argv[1:])
    else:
        hint = suggestion(command, list(COMMANDS)) or " See amgail --help."
        print(f"Error: There is no command {command}.{hint}", file=sys.stderr)
        sys.exit(2)


if __name__ == "__main__":
    main()
