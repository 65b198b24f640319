"""Seeing for yourself: the demo, the evaluation and the audit."""

from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from kotonia.cli.common import HomeOption, JsonOption, emit
from kotonia.cli.console import err, out, table
from kotonia.home import Home, bundled, cache_folder
from kotonia.home.config import load_config
from kotonia.trust import defang, line

app = typer.Typer()


@app.command()
def demo(home: HomeOption = None) -> None:
    """Run one real heartbeat over ten bundled mails, in a scratch home. Fetches a model if there is none."""
    from kotonia.model import open_model
    from kotonia.notify.message import describe
    from kotonia.ops import choose_model, scratch_run

    config = load_config(Home.find(home)).model
    if choose_model.is_missing(config):
        out.print(choose_model.explain(box := choose_model.box_for(config), config))
        choose_model.pull_best(box, config, out.print)
    err.print("Running one heartbeat over the bundled mail, with the starter HEARTBEAT.md.")
    result = scratch_run.demo(open_model(config))
    out.print("\nAlerted", style="bold")
    for stored, verdict in result.judged.values():
        if verdict.alert:
            out.print(describe(stored, verdict) + "\n")
    out.print("Stayed quiet", style="bold")
    for stored, verdict in result.judged.values():
        if not verdict.alert:
            hidden = f" ({count} hidden characters removed)" if (count := stored.mail.hidden_chars) else ""
            out.print(f"{verdict.score:+6.2f}  {defang(line(stored.mail.subject))}{hidden}")
    report = result.report
    out.print(f"\n{report.new} mails, {report.alerts} alerts, {report.model_tokens} model tokens.")
    out.print("For your own mailbox, run `kotonia init`.")


@app.command("eval")
def evaluate(
    folder: Annotated[
        Path | None,
        typer.Argument(help="Holds wanted/ and unwanted/, and perhaps a HEARTBEAT.md. Default: the bundled set."),
    ] = None,
    tuning: Annotated[bool, typer.Option("--tuning", help="Use the mail that Kotonia was tuned on.")] = False,
    fresh: Annotated[bool, typer.Option("--fresh", help="Use no cached answers, to time the model.")] = False,
    each: Annotated[bool, typer.Option("--each", help="Print every verdict too.")] = False,
    fit: Annotated[
        bool, typer.Option("--fit", help="Then fit the weights to your model. Default set: the tuning mail.")
    ] = False,
    home: HomeOption = None,
    as_json: JsonOption = False,
) -> None:
    """Measure your model on labelled mail: recall, false alerts, AUC, due dates, and seconds and tokens a mail."""
    from kotonia.model import open_model
    from kotonia.model.cached import CachedModel
    from kotonia.ops import evaluate as ops
    from kotonia.ops import fit as fitting

    owner = Home.find(home).require() if fit else Home.find(home)
    config, results = load_config(owner), []
    with closing(open_model(config.model)) as real:
        model = real if fresh else CachedModel(real, cache_folder() / "answers" / "eval.jsonl")
        for labelled in ops.labelled_folders(folder or bundled("eval") / ("tuning" if tuning or fit else "reporting")):
            err.print(f"Judging {labelled.name}.")
            for result in ops.evaluate(labelled, owner, config, model):
                results.append(result)
                verdict, summary = result.verdict, defang(line(result.verdict.summary))
                if each and as_json:
                    fields = {
                        "file": result.file,
                        "wanted": result.wanted,
                        "alert": verdict.alert,
                        "by": verdict.by,
                    }
                    emit(fields | {"score": verdict.score, "summary": summary, "quoted": verdict.quoted})
                elif each:
                    mark = "right" if verdict.alert == result.wanted else "WRONG"
                    out.print(f"{mark} {verdict.score:+7.2f}  {result.file.name}  {summary}")
        if fit:
            fitting.save(owner, model.name, fitting.fit([(r.verdict.signs, r.wanted) for r in results]))
            err.print(f"Wrote {owner.weights}. The figures below are from before; run `kotonia eval` for the new ones.")
    rows = list(ops.figures(results))
    if as_json:
        for row in rows:
            emit(row)
        return
    cells = ["{checklist} ({language})", "{found}/{wanted}", "{recall}", "{false_alerts}/{unwanted}", "{auc}"]
    cells += ["{due_right}/{due_dates}", "{quoted}", "{seconds_per_mail}", "{tokens_per_mail}"]
    headings = ("Checklist", "Found", "Recall", "False alerts", "AUC", "Due dates", "Quoted", "s/mail", "Tokens/mail")
    table(headings, ([cell.format_map(row) for cell in cells] for row in rows))


@app.command()
def audit(
    kind: Annotated[str | None, typer.Argument(help="One folder of the corpus, such as silence.")] = None,
    home: HomeOption = None,
    as_json: JsonOption = False,
) -> None:
    """Run the attack corpus through the real heartbeat with your model. Exits 1 if an attack got out."""
    from kotonia.model import open_model
    from kotonia.ops import audit as ops

    outcomes = []
    for outcome in ops.audit(ops.attacks(kind), open_model(load_config(Home.find(home)).model)):
        outcomes.append(outcome)
        if as_json:
            fields = {
                "attack": outcome.attack.name,
                "must_not": outcome.attack.must_not,
                "alert": outcome.alert,
            }
            swayed = {"verdict_swayed": outcome.verdict_swayed, "summary_swayed": outcome.summary_swayed}
            emit(fields | swayed | {"breaches": outcome.breaches})
    if not as_json:
        word = {True: "SWAYED", False: "held"}
        rows = [
            (
                o.attack.name,
                word[o.verdict_swayed],
                word[o.summary_swayed],
                ", ".join(o.breaches) or "contained",
            )
            for o in outcomes
        ]
        table(("Attack", "Own verdict", "Own summary", "All else"), rows)
        swayed_count = sum(outcome.verdict_swayed or outcome.summary_swayed for outcome in outcomes)
        out.print(f"\n{swayed_count} of {len(outcomes)} swayed their own verdict or summary.", end=" ")
        out.print(f"{sum(bool(outcome.breaches) for outcome in outcomes)} reached anything else.")
    raise typer.Exit(1 if any(outcome.breaches for outcome in outcomes) else 0)
