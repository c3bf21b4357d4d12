"""A lesson's prompts in a terminal, in letters large enough to read from two metres, with a bell."""

from rich.console import Console

from gestured.teaching.prompt import Prompt

# Five rows of three cells for each sign.
_SIGNS = {
    "1": ".#. ##. .#. .#. ###",
    "2": "### ..# ### #.. ###",
    "3": "### ..# ### ..# ###",
    "4": "#.# #.# ### ..# ..#",
    "5": "### #.. ### ..# ###",
    "6": "### #.. ### #.# ###",
    "G": "### #.. #.# #.# ###",
    "O": "### #.# #.# #.# ###",
    "✓": "... ..# #.# .#. ...",
    "✗": "... #.# .#. #.# ...",
    "…": "... ... ... ... #.#",
}
_COLOURS = {"countdown": "yellow", "perform": "green", "ordinary": "cyan", "done": "green", "failed": "red"}


class Terminal:
    def __init__(self) -> None:
        self._console = Console(stderr=True, markup=False, highlight=False, emoji=False)
        self._shown: Prompt | None = None

    def show(self, prompt: Prompt) -> None:
        """Does nothing if it is shown already."""
        console, before, self._shown = self._console, self._shown, prompt
        if prompt == before:
            return
        if not console.is_terminal:
            if prompt.watching and prompt.watching != (before and before.watching):
                console.print(prompt.watching, soft_wrap=True)
            console.print(f"{prompt.big}  {': '.join(prompt.text.splitlines())}", soft_wrap=True)
            return
        tall = max(1, min((console.height - 5) // 5, console.width // 16))
        console.clear()
        for cells in zip(*(_SIGNS.get(sign, _SIGNS["…"]).split() for sign in prompt.big), strict=True):
            row = "".join(("█" if cell == "#" else " ") * 2 * tall for cell in ".".join(cells))
            for _ in range(tall):
                console.print(" " * ((console.width - len(row)) // 2) + row, style=_COLOURS.get(prompt.stage))
        console.print("\n" + prompt.text, style="bold", justify="center")
        console.print(prompt.watching, justify="center")
        if prompt.stage != "waiting":
            console.bell()
