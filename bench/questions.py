"""How long 2,000 questions take to read, from a file's bytes to the form that a game is handed.

python -m bench.questions
"""

import csv
import io
import time

from xlsxwriter import Workbook

from games.quizzes import read_quiz
from peer.option_files import text_of_file

COUNT = 2_000
HEADER = ["Question", "A", "B", "C", "D", "Seconds", "Correct"]
ROWS = [
    [f"Où est le café n° {n}?", *(f"rue {n + each}" for each in range(4)), "20", "ABCD"[n % 4]]
    for n in range(COUNT)
]


def as_csv(rows: list[list[str]], encoding: str) -> bytes:
    csv.writer(text := io.StringIO(), delimiter=";").writerows(rows)
    return text.getvalue().encode(encoding)


def as_workbook(rows: list[list[str]]) -> bytes:
    with Workbook(file := io.BytesIO(), {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate(rows):
            sheet.write_row(number, 0, row)
    return file.getvalue()


def main() -> None:
    files = {
        "Excel's plain CSV, with headings": as_csv([HEADER, *ROWS], "cp1252"),
        "UTF-8, with no headings": as_csv(ROWS, "utf-8"),
        "A workbook": as_workbook([HEADER, *ROWS]),
    }
    expected = [(row[0], (row[1 + "ABCD".index(row[-1])],)) for row in ROWS]
    for name, data in files.items():
        began = time.process_time()
        quiz = read_quiz(text_of_file(name, data))
        seconds = time.process_time() - began
        assert [(question.text, question.right) for question in quiz.questions] == expected
        print(f"{name}: {COUNT:,} questions in {seconds:.2f} s")


if __name__ == "__main__":
    main()
