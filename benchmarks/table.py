"""Prints Markdown tables of times and ratios."""


def heading(title, *columns):
    print(f"\n### {title}\n")
    row(*columns)
    print("|---" * len(columns) + "|")


def row(*cells):
    print("| " + " | ".join(cells) + " |", flush=True)


def duration(seconds):
    return f"{seconds:.3g} s" if seconds >= 0.9995 else f"{seconds * 1000:.3g} ms"


def ratio(value):
    return f"{value:,.0f}x" if value >= 100 else f"{value:.1f}x" if value >= 1 else f"{value:.2f}x"


def against(value, goal):
    if goal is None:
        return ""
    wanted = f"{round(goal, 2):,g}x"
    return wanted if value >= goal else f"**{wanted}, missed**"
