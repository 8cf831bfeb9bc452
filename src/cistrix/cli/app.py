"""The ``cistrix`` command: its subcommands, messages and exit status."""

import atexit
import gc
import logging
import os
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager

from cyclopts import App, CycloptsError, Group, Parameter

from cistrix.cli import binding, motifs, pairs, start, study
from cistrix.core.errors import InputError
from cistrix.core.imports import claim_process
from cistrix.core.ledger import logger, recording
from cistrix.core.progress import showing_bars
from cistrix.core.version import VERSION
from cistrix.workflows.invocation import command_line

USER_MISTAKE, SYSTEM_FAULT, INTERRUPTED, CLOSED_PIPE = 2, 1, 130, 141

_WHICH_GENE = "Which gene is reached?"
QUESTIONS: dict[str, list[Callable[..., int | None]]] = {
    "Start here": [start.run, start.example],
    "Which factors act here, and how do they sit together?": [
        motifs.discover,
        motifs.enrich,
        motifs.spacing,
    ],
    "What differs between conditions?": [motifs.differential],
    "Where are a motif's sites, and which are bound?": [
        motifs.scan,
        motifs.annotate,
        binding.occupancy,
    ],
    "How bound or active is a sequence, and why?": [
        binding.train,
        binding.predict,
        binding.evaluate,
        binding.explain,
        binding.track,
    ],
    "What does a variant do?": [binding.variants],
    _WHICH_GENE: [],
    "Which method works best?": [study.study, binding.pretrain, binding.similarity],
    "Motif files, logos and sequences": [motifs.logo, motifs.match, motifs.convert, motifs.extract],
}
"""The commands, as `--help` lists them. Each hands its `locals()` to the function it stands for.

So a command's parameters have the names of that function's, and its docstring is its help.
"""
PAIR_COMMANDS: list[Callable[..., int | None]] = [
    pairs.candidates,
    pairs.train,
    pairs.predict,
    pairs.evaluate,
]


def build_app() -> App:
    """All commands. The code behind one is imported only when it runs."""
    app = App(
        "cistrix",
        help="Motifs, binding, variants and gene links from regulatory DNA.",
        version=VERSION,
        help_format="plaintext",
        default_parameter=Parameter(negative_none=(), negative_iterable=()),
        group_parameters="Options",
        result_action="return_int_as_exit_code_else_zero",
        suppress_keyboard_interrupt=False,
    )
    groups = {title: Group(title, sort_key=rank) for rank, title in enumerate(QUESTIONS)}
    for title, commands in QUESTIONS.items():
        for place, command in enumerate(commands):
            app.command(command, group=groups[title], sort_key=place)
    about = "Enhancer-promoter contacts: candidates, train, predict, evaluate."
    contacts = App("pairs", help=about, group=groups[_WHICH_GENE])
    for command in PAIR_COMMANDS:
        contacts.command(command)
    app.command(contacts)
    app["--help"].group = app["--version"].group = Group("Help", sort_key=len(groups))
    return app


class _StandardError(logging.Handler):
    """Looks the stream up for each message, since progress bars replace it while they show."""

    def emit(self, record: logging.LogRecord) -> None:
        sys.stderr.write(f"{record.getMessage()}\n")


@contextmanager
def _messages() -> Iterator[None]:
    handler, level = _StandardError(), logger.level
    with ExitStack() as stack:
        logger.addHandler(handler)
        logger.setLevel(logging.INFO)
        stack.callback(logger.removeHandler, handler)
        stack.callback(logger.setLevel, level)
        stack.enter_context(recording())
        if sys.stderr.isatty():
            stack.enter_context(showing_bars())
        yield


def _fail(message: object, status: int) -> int:
    sys.stderr.write(f"cistrix: {message}\n")
    return status


def _discard_output() -> None:
    """Or Python would try again to write it at exit, and print that failure too."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _own_the_process() -> None:
    # A batch system's time limit should clean up as Ctrl-C does.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    # Imported libraries hold masses of objects that are never garbage. Looking through them while
    # they load, and again at exit, would take two fifths of a short job.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    claim_process()


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command, by default this process's own, and return its exit status."""
    if arguments is None:
        _own_the_process()
    typed = tuple(sys.argv[1:] if arguments is None else arguments)
    token = command_line.set(typed)
    try:
        with _messages():
            status = build_app()(typed, print_error=False, exit_on_error=False, verbose=False)
            sys.stdout.flush()
            return int(status)
    except (InputError, CycloptsError) as error:
        return _fail(error, USER_MISTAKE)
    except BrokenPipeError:  # The reader, such as head, has had enough.
        _discard_output()
        return CLOSED_PIPE
    except OSError as error:
        try:
            sys.stdout.flush()
        except OSError:
            _discard_output()
        mistakes = (FileNotFoundError, FileExistsError, PermissionError, NotADirectoryError)
        place = f"{error.filename}: " if error.filename else ""
        status = USER_MISTAKE if isinstance(error, mistakes) else SYSTEM_FAULT
        return _fail(f"{place}{error.strerror or error}", status)
    except MemoryError:
        return _fail("the job ran out of memory", SYSTEM_FAULT)
    except KeyboardInterrupt:
        return _fail("interrupted", INTERRUPTED)
    finally:
        command_line.reset(token)
