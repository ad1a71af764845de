from argparse import ArgumentParser
from typing import Any

from annotation.domain import agreement, freshness, projects
from labelwright import commands


class Command(commands.Command):
    help = "Show how well a project's annotators agree, and who is flagged."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project")
        parser.add_argument("--json", action="store_true", help="print the whole report as JSON")

    def handle(self, *, json: bool, **options: Any) -> None:
        project = projects.find(options["project"])
        agreement.refresh(project)
        quality = freshness.stored(project, "report", "report_at", "progress")
        report = agreement.summary(project, quality)
        if json:
            self.write_json(report | {"states": quality.progress["states"]})
            return
        states = ", ".join(f"{count:,} {state}" for state, count in quality.progress["states"].items())
        lines = [f"{quality.progress['items']:,} items: {states}", f"{report['votes']:,} votes", ""]
        for name, title in agreement.STATISTICS.items():
            estimate = report["estimates"][name]
            if estimate["value"] is not None:
                figures = "{value:6.3f}  (95%: {low:.3f} to {high:.3f}; {n:,} items)".format(**estimate)
                lines.append(f"{title:21}{figures}")
        lines += [report["verdict"], ""]
        width = max((len(card["name"]) for card in report["annotators"]), default=0)
        for card in report["annotators"]:
            shares = [
                f"{title} {card[name]:4.0%}"
                for name, title in (("agreement", "agrees"), ("gold_accuracy", "gold"))
                if card[name] is not None
            ]
            notes = [card["standing"]] * (card["standing"] != "good") + [card["evidence"]] * card["flagged"]
            votes = f"{card['votes']:7,} {'vote ' if card['votes'] == 1 else 'votes'}"
            lines.append("  ".join([f"{card['name']:{width}}", votes, *shares, *notes]).rstrip())
        self.stdout.write("\n".join(lines).rstrip())
