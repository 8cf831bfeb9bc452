"""`variants`: how variants change predicted binding."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from cistrix.binding.model import BindingModel, ModelSource, load_model
from cistrix.binding.variants.both_strands import on_both_strands
from cistrix.binding.variants.effects import EffectTables
from cistrix.binding.variants.largest import drawn_variants
from cistrix.binding.variants.motif_changes import MotifChanges
from cistrix.binding.variants.options import VariantOptions
from cistrix.binding.variants.scoring import EditScorer
from cistrix.core.errors import InputError
from cistrix.core.ledger import Ledger, notice, recording
from cistrix.core.runtime import Runtime
from cistrix.dna.genome import Genome
from cistrix.io.genomes.reader import GenomeSource, open_genome
from cistrix.io.tables.writer import write_table
from cistrix.io.text import FilePath, source_path
from cistrix.io.variants import VariantSource, stream_variants
from cistrix.workflows.database import check_assembly, load_database, model_database
from cistrix.workflows.job import file_job
from cistrix.workflows.record import Arguments, command_of

if TYPE_CHECKING:
    import pandas as pd

Models = ModelSource | Sequence[ModelSource] | Mapping[str, ModelSource] | None


def variants(
    model: Models,
    variants: VariantSource,
    *,
    genome: GenomeSource,
    columns: str | None = None,
    report_output: FilePath | None = None,
    options: VariantOptions = VariantOptions(),
    runtime: Runtime = Runtime(),
) -> "pd.DataFrame":
    """Predict how each ALT allele changes binding, and name the motif families that explain it.

    Args:
        model: A model, its folder or the output folder of `run`; a list of those, or a dictionary
            of them by name; or None for the motif changes alone.
        variants: A VCF, or a table such as BED with alleles, MAF or summary statistics.
        genome: The genome that the variants were called on.
        columns: For a table of unknown layout, such as `chrom=1,pos=2,ref=3,alt=4,base=1`.
        report_output: An HTML file that draws each model's 20 largest changes.
        options: How variants are scored, and which motifs they may gain or lose.
        runtime: The seed, threads and device.

    Returns:
        One row for each ALT allele. `status` is ok, swapped (the genome has ALT), mismatch or
        unsupported; the last two have no scores. `log_odds_change` is ALT's log-odds minus REF's,
        whichever the genome has, and motifs are gained or lost by ALT. `percentile` is the share
        of random substitutions that change the log-odds less, in either direction. An effect
        allele is ALT. With several models or a dictionary, each model's columns start with its
        name. The other columns of the input follow.
    """
    with _scoring("variants", dict(locals())) as tables:
        import pandas as pd

        return pd.concat(tables, ignore_index=True)


def write_variants(
    model: Models,
    variants: VariantSource,
    *,
    genome: GenomeSource,
    columns: str | None = None,
    output: FilePath | None = None,
    report_output: FilePath | None = None,
    options: VariantOptions = VariantOptions(),
    runtime: Runtime = Runtime(),
) -> None:
    """Stream the rows of `variants` to a TSV file.

    Args:
        model: A model, its folder or the output folder of `run`; a list of those, or a dictionary
            of them by name; or None for the motif changes alone.
        variants: A VCF, or a table such as BED with alleles, MAF or summary statistics.
        genome: The genome that the variants were called on.
        columns: For a table of unknown layout, such as `chrom=1,pos=2,ref=3,alt=4,base=1`.
        output: The file to write; by default standard output.
        report_output: An HTML file that draws each model's 20 largest changes.
        options: How variants are scored, and which motifs they may gain or lose.
        runtime: The seed, threads and device.
    """
    with _scoring("write_variants", dict(locals())) as tables:
        write_table(tables, output)


@contextmanager
def _scoring(function: str, arguments: Arguments) -> Iterator[Iterator["pd.DataFrame"]]:
    """Give the table in parts; once they have been taken, write the report."""
    models, options = _named(arguments["model"]), arguments["options"]
    source, report = arguments["variants"], arguments["report_output"]
    if not models and (report is not None or "offsets" in options.changed()):
        idle = "--offsets" if report is None else "--report"
        raise InputError(f"{idle} needs a model", remedy="Name one before the variants.")
    with file_job(arguments), recording() as ledger:
        genome = open_genome(arguments["genome"])
        judges = _judges(models, genome, options, arguments["runtime"])
        effects = EffectTables(judges, genome, source_path(source))
        yield effects.tables(stream_variants(source, arguments["columns"]))
    if report is not None:
        _write_report(report, effects, ledger, genome, command_of(function, arguments))


def _write_report(
    path: FilePath, effects: EffectTables, ledger: Ledger, genome: Genome, command: str
) -> None:
    from cistrix.binding.explain.explanation import name_filters, site_namer
    from cistrix.report.inputs import inputs_section
    from cistrix.report.page import Conclusions, write_report
    from cistrix.report.performance import trust_conclusions
    from cistrix.report.variants import variant_conclusions, variants_section

    drawn, sections, trust = {}, [], Conclusions()
    for prefix, scorer in effects.scorers.items():
        name, database = prefix[:-1], scorer.motifs.database
        drawn[name] = drawn_variants(scorer, effects.largest[prefix])
        trust += trust_conclusions(scorer.model, name)
        if effects.scored:
            namer = site_namer(name_filters(scorer.model, database), database)
            sections.append(variants_section(name, drawn[name], effects.scored, namer))
    conclusions = variant_conclusions(drawn, effects.scored) + trust
    sections.append(inputs_section(ledger, genome=genome))
    write_report(path, "What the variants do", conclusions, sections, command)


def _named(models: Models) -> dict[str, ModelSource]:
    """By what their headings start with: nothing for a single model."""
    if isinstance(models, Mapping):
        return {f"{name}_": model for name, model in models.items()}
    if isinstance(models, str | os.PathLike | BindingModel):
        return {"": models}
    listed = list(models or [])
    if len(listed) == 1:
        return {"": listed[0]}
    named: dict[str, ModelSource] = {}
    for number, model in enumerate(listed, 1):
        name = f"model{number}"
        if not isinstance(model, BindingModel):
            folder = Path(os.path.abspath(model))  # noqa: PTH100 (A link keeps its own name.)
            name = folder.parent.name if folder.name == "model" else folder.name
        if f"{name}_" in named:
            raise InputError(
                f"two models are called {name}, so their columns would be too",
                remedy="Rename one folder, or link to it under another name.",
            )
        named[f"{name}_"] = model
    return named


def _judges(
    sources: dict[str, ModelSource], genome: Genome, options: VariantOptions, runtime: Runtime
) -> dict[str, EditScorer] | MotifChanges:
    if not sources:
        return MotifChanges(load_database(options.database, genome), options.p_value, alone=True)
    scorers, motifs = {}, {}
    for prefix, source in sources.items():
        check_assembly(model := load_model(source), genome)
        if model.minds_strand:
            notice("The model tells the strands apart; each allele is given the mean of both.")
            model = on_both_strands(model)
        key = model.database if isinstance(model.database, str) else (prefix,)
        if key not in motifs:
            motifs[key] = MotifChanges(model_database(model, options.database), options.p_value)
        scorers[prefix] = EditScorer(model, motifs[key], genome, options.offsets, runtime)
    return scorers
