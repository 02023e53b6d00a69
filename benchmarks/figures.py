"""A figure beside its baseline. The ratio is ours divided by the baseline."""


def row(measure, baseline, ours, unit):
    return {
        "measure": measure,
        "baseline": baseline,
        "ours": ours,
        "unit": unit,
        "ratio": ours / baseline,
    }


def report(rows):
    for figure in rows:
        baseline, ours, ratio = (_number(figure[key]) for key in ("baseline", "ours", "ratio"))
        print(
            f"| {figure['measure']} | {baseline} | {ours} | {figure['unit']} | {ratio} |",
            flush=True,
        )


def _number(value):
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
