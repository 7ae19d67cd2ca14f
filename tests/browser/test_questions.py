"""A teacher's screen: her file, what she is told of it, her edits, and her marks."""

import re
import zipfile

from playwright.sync_api import expect

from tests.browser.phone import Phone
from tests.session.test_marks import sheets
from tests.test_option_files import xlsx

ROWS = [
    ["Week 3"],
    ["Question", "A", "B", "C", "Correct", "Notes"],
    ["Which animal barks?", "Cat", "Dog", "Hen", "B", "easy"],
    ["Which metal rusts?", "Gold", "Lead", "Iron", "C"],
]
PASTE = """text => {
  const clipboardData = new DataTransfer();
  clipboardData.setData("text/plain", text);
  document.activeElement.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
}"""


def test_a_teacher_chooses_looks_through_edits_plays_and_downloads_the_marks(browser, web, tmp_path):
    (tmp_path / "mine.xlsx").write_bytes(xlsx(ROWS))
    with zipfile.ZipFile(tmp_path / "mine.xlsx", "a") as workbook:
        workbook.writestr("xl/media/picture.png", bytes(900_000))  # It needs more than one message.
    # The window is too narrow to be taken for a television, and may be on a projector all the same.
    with Phone(browser, "laptop", viewport={"width": 900, "height": 700}) as ann, Phone(browser) as bob:
        ann.page.goto(web("host", "quiz", "--watch", "--set", "pause=-1"))
        ann.sees("8 questions")
        ann.button("Change questions").click()
        ann.page.evaluate(PASTE, '"Hola" means?\tHello\tGoodbye\r\n')
        ann.sees(re.compile("^1 question$"))

        ann.button("Change questions").click()
        ann.page.get_by_text("Or type it here").click()
        ann.field("questions").fill("One?,a,b\nTwo?")
        ann.button("Save").click()
        ann.sees("Row 2 of the questions has no right answer")
        expect(ann.field("questions")).to_have_value("One?,a,b\nTwo?")
        ann.page.get_by_label("Choose a file").set_input_files(tmp_path / "mine.xlsx")
        ann.sees(re.compile("^2 questions$"))
        ann.sees("Left out: column F. Left out, as a title: row 1.")

        ann.button("Change questions").click()
        ann.sees("Which metal rusts?")
        assert "Iron" not in ann.page.content()
        ann.button("Show the answers").click()
        ann.sees("✓ Iron")
        ann.button("Edit question 1").click()
        ann.field("Answer 1").fill("Dog")
        ann.button("Save the question").click()
        ann.sees("This question has its right answer among the wrong ones")
        ann.field("Answer 1").fill('Seal, or "sea dog"')
        ann.page.get_by_label("Answer 1 is right").check()
        ann.page.get_by_label("Kind").select_option("Tick all that are right")
        assert ann.accessibility_faults() == []
        ann.button("Save the question").click()
        ann.button("Edit question 2").click()
        ann.button("Delete").click()
        ann.button("Add a question").click()
        ann.field("Question").fill("Who wrote Candide?")
        ann.field("Answer 1").fill("Voltaire")
        ann.page.get_by_label("Kind").select_option("Type the answer")
        ann.button("Save the question").click()
        ann.sees("2 questions: 1 where all of several must be ticked, 1 to be typed.")
        ann.button("Close").click()

        for game in ("Tic", "Quiz"):
            ann.button("Change game").click()
            ann.page.get_by_role("button", name=re.compile(f"^{game}")).click()
        ann.sees(re.compile("^2 questions$"))
        bob.join(ann.field("Link").input_value(), "=bob")
        ann.button("Start").click()
        bob.page.get_by_role("region", name="Question").get_by_text("Dog", exact=True).click()
        bob.page.get_by_role("region", name="Question").get_by_text("Seal").click()
        bob.button("Send").first.click()
        ann.sees('The answer is Seal, or "sea dog" and Dog. 1 of 1 got it.')
        ann.button("Next").click()
        bob.type("Your answer", "Rousseau")
        ann.sees("The answer is Voltaire.")
        assert "Rousseau" not in ann.text()
        ann.button("Next").click()
        ann.sees("Missed most")
        ann.button("Next").click()
        with ann.page.expect_download() as download:
            ann.button("Download the marks").click()
        assert re.fullmatch(r"marks-[\d-]+\.xlsx", download.value.suggested_filename)
        book = sheets(download.value.path().read_bytes())
    assert [[row[3], *row[5:]] for row in book["Marks"][1:]] == [["=bob", "won", 1, 2]]
    assert book["Answers"][-1][2:] == ["2. Who wrote Candide?", "Rousseau", 0, 1]
