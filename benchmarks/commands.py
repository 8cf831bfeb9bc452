"""Every command and its Python function, on simulated inputs of two sizes.

python -m benchmarks.commands [--large] [--cold] [COMMAND ...]
"""

import argparse
import contextlib
import logging
import sys
import tempfile
from pathlib import Path

import cistrix
from benchmarks.harness import measure, measure_command, measure_process, print_table

PLACED, FOLDER = "peaks.narrowPeak --genome genome.fa", "-o out --force"
PEAKS, OUTPUT = "'peaks.narrowPeak', genome='genome.fa'", "output='out', force=True"
LOOPS = "'loops.tsv', genome='genome.fa'"
JOBS = {
    "run": (f"{PLACED} {FOLDER}", f"run({PEAKS}, {OUTPUT})"),
    "extract": (f"{PLACED} -o out.fa", f"extract({PEAKS}, output='out.fa')"),
    "discover": (f"{PLACED} {FOLDER}", f"discover({PEAKS}, {OUTPUT})"),
    "match": ("some.meme", "match('some.meme')"),
    "scan": ("motifs.meme genome.fa", "scan('motifs.meme', 'genome.fa')"),
    "enrich": (PLACED, f"enrich({PEAKS})"),
    "annotate": (f"motifs.meme {PLACED}", f"annotate('motifs.meme', {PEAKS})"),
    "spacing": (f"{PLACED} --primary jaspar:HNF4A", f"spacing({PEAKS}, primary='jaspar:HNF4A')"),
    "differential": (
        f"counts.tsv --genome genome.fa {FOLDER}",
        f"differential('counts.tsv', genome='genome.fa', {OUTPUT})",
    ),
    "logo": ("motifs.meme -o out.pdf", "logo('motifs.meme', output='out.pdf')"),
    "convert": (
        "some.meme -o out.meme",
        "write_motifs(cistrix.load_motifs('some.meme'), 'out.meme')",
    ),
    "similarity": (f"train.tsv {FOLDER}", f"similarity_statistics('train.tsv', {OUTPUT})"),
    "pretrain": (f"train.tsv {FOLDER}", f"pretrain('train.tsv', {OUTPUT})"),
    "train": ("train.tsv -o model --force", "train('train.tsv', output='model', force=True)"),
    "occupancy": (f"{PLACED} {FOLDER}", f"occupancy({PEAKS}, {OUTPUT})"),
    "predict": ("model train.tsv", "predict('model', 'train.tsv')"),
    "evaluate": ("model test.tsv", "evaluate('model', 'test.tsv')"),
    "explain": (f"model sites.tsv {FOLDER}", f"explain('model', 'sites.tsv', {OUTPUT})"),
    "variants": (
        "model variants.tsv --genome genome.fa",
        "variants('model', 'variants.tsv', genome='genome.fa')",
    ),
    "track": (
        "model ctcf.bed --genome genome.fa -o out.bw",
        "write_track('model', 'ctcf.bed', genome='genome.fa', output='out.bw')",
    ),
    "pairs candidates": (
        "peaks.narrowPeak --genes genes.bed",
        "candidate_pairs('peaks.narrowPeak', genes='genes.bed')",
    ),
    "pairs train": (
        "loops.tsv --genome genome.fa -o contacts --force",
        f"train_pairs({LOOPS}, output='contacts', force=True)",
    ),
    "pairs predict": (
        "contacts loops.tsv --genome genome.fa",
        f"predict_pairs('contacts', {LOOPS})",
    ),
    "pairs evaluate": (
        f"loops.tsv --genome genome.fa {FOLDER}",
        f"evaluate_pairs({LOOPS}, {OUTPUT})",
    ),
    "study": ("study.toml -o study", "study('study.toml', output='study')"),
}
LARGE_COPIES = 20
MERGED = ["genome.fa", "peaks.narrowPeak", "ctcf.bed", "genes.bed"]
MERGED += ["train.tsv", "test.tsv", "loops.tsv", "counts.tsv"]


def simulate(folder: Path, copies: int) -> None:
    """The files of several examples, each from its own seed, as those of one genome."""
    merged: dict[str, list[str]] = {}
    for copy in range(copies):
        runtime = cistrix.Runtime(seed=100 + copy)
        example = cistrix.write_example(folder / "example", force=True, runtime=runtime)
        for name in MERGED:
            text = (example / name).read_text()
            header, _, rows = text.partition("\n") if name.endswith(".tsv") else ("", "", text)
            merged.setdefault(name, [header and header + "\n"]).append(
                rows.replace("chr", f"g{copy}_")
            )
    for name, parts in merged.items():
        (folder / name).write_text("".join(parts))
    (example / "motifs.meme").rename(folder / "motifs.meme")
    cistrix.write_motifs(cistrix.load_motifs("jaspar")[::5][: 10 * copies], folder / "some.meme")
    header, *rows = (folder / "test.tsv").read_text().splitlines(keepends=True)
    (folder / "sites.tsv").write_text(header + "".join(rows[: 50 * copies]))
    variants = ["chrom\tpos\tref\talt\n"]
    for name, sequence, _ in map(str.split, rows):
        chrom, start = name.split("-")[0].split(":")
        other = "CATG"["ACGT".index(sequence[50])]
        variants.append(f"{chrom}\t{int(start) + 51}\t{sequence[50]}\t{other}\n")
    (folder / "variants.tsv").write_text("".join(variants))
    (folder / "study.toml").write_text(
        "data = ['train.tsv']\nmethods = ['cnn']\nseeds = [0, 1, 2, 3]"
    )


def time_job(name: str, cold: bool, repeats: int) -> list[object]:
    """Cold is with empty caches. The warm function is timed in a process that has called it."""
    command, call = [*name.split(), *JOBS[name][0].split()], f"cistrix.{JOBS[name][1]}"

    def forget_study() -> None:
        if Path("study").exists():
            Path("study").rename(tempfile.mkdtemp(dir="."))

    def whole(environment: dict[str, str] | None = None):
        forget_study()
        return measure_command(*command, env=environment)

    def empty_caches() -> dict[str, str]:
        return {"CISTRIX_CACHE": tempfile.mkdtemp(dir=Path.cwd()), "NUMBA_CACHE_DIR": ""}

    function = measure(lambda: (forget_study(), eval(call)), repeats, warm=repeats > 1)
    process = min(whole() for _ in range(repeats))
    row = [name, process.wall, function.wall, process.megabytes]
    if cold:
        row.append(whole(empty_caches()).wall)
        forget_study()
        script = f"import cistrix; {call}"
        row.append(measure_process(sys.executable, "-c", script, env=empty_caches()).wall)
    return row


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("commands", nargs="*", default=list(JOBS))
    parser.add_argument("--large", action="store_true", help=f"{LARGE_COPIES} times the input")
    parser.add_argument("--cold", action="store_true", help="also time with empty caches")
    chosen = parser.parse_args()
    logging.getLogger("cistrix").setLevel(logging.ERROR)
    print(f"--help: {min(measure_command('--help') for _ in range(5)).wall:.2f} s")
    columns = ["Command", "Command line (s)", "Python (s)", "Memory (MB)"]
    columns += ["Cold command line (s)", "Cold Python (s)"] * chosen.cold
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        simulate(Path(folder), LARGE_COPIES if chosen.large else 1)
        repeats = 1 if chosen.large else 2
        print_table(columns, (time_job(name, chosen.cold, repeats) for name in chosen.commands))


if __name__ == "__main__":
    main()
