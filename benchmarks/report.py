"""What the report and the figure files add to `run`, and how large the page is.

python -m benchmarks.report
"""

import logging
import tempfile
import time
from pathlib import Path

import cistrix
from benchmarks.harness import real_data


class StageClock(logging.Handler):
    """Notes the CPU time at which each stage is announced."""

    def __init__(self) -> None:
        super().__init__()
        self.times: dict[str, float] = {}

    def emit(self, record: logging.LogRecord) -> None:
        self.times[record.getMessage()] = time.process_time()


def main() -> None:
    data, clock, logger = real_data(), StageClock(), logging.getLogger("cistrix")
    logger.addHandler(clock)
    logger.setLevel(logging.INFO)
    with tempfile.TemporaryDirectory() as folder:
        cistrix.run(
            data / "peaks/FOXA2_chr20_chrX.narrowPeak.gz",
            genome=data / "genomes/GRCh37_chr20_chrX.fa.gz",
            output=folder,
            runtime=cistrix.Runtime(threads=1),
        )
        end, size = time.process_time(), Path(folder, "report.html").stat().st_size
    writing = end - clock.times["Writing the report"]
    print(f"Report, figures, tables and model: {writing:.2f} of {end:.1f} CPU seconds")
    print(f"report.html: {size / 1e6:.2f} MB")


if __name__ == "__main__":
    main()
