"""A trial as JSON. Keys may be added; none may change within a schema."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import asdict

from bot.engine.trial.model import VERDICTS, Tried
from bot.model import Site
from bot.report.json_report import SCHEMA, Json, site_json
from bot.table import Table


def trial_json(tried: Sequence[Tried], removed: Collection[Site], table: Table) -> Json:
    counts = Counter(each.verdict for each in tried)
    return {
        "schema": SCHEMA,
        "counts": {verdict: counts[verdict] for verdict in VERDICTS},
        "sites": [
            {
                **site_json(each.site),
                "verdict": each.verdict,
                "detail": each.detail,
                "runs": each.runs,
                "removed": each.site in removed,
            }
            for each in tried
        ],
        "not_analysed": [asdict(item) for item in table.not_analysed],
    }
