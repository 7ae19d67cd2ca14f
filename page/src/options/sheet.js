// Writes questions as the text of their option, in a layout that can be read in only one way.

/** @import { QuizQuestion } from "../protocol.js" */

export const MAX_ANSWERS = 6;

/**
 * A typed question has no choices, so its answers are those that count.
 * @param {QuizQuestion} question
 */
export const answersOf = ({ kind, choices, right }) => (kind === "typed" ? right : choices);

/** @param {QuizQuestion[]} questions */
export function asSheet(questions) {
  const places = [...Array(MAX_ANSWERS).keys()];
  const header = [
    "Question",
    "Kind",
    "Seconds",
    ...places.map((n) => `Answer ${n + 1}`),
    "Correct answer(s)",
  ];
  const rows = questions.map((question) => {
    const answers = answersOf(question);
    const key = question.right.map((answer) => answers.indexOf(answer) + 1).join(",");
    const kind = question.kind === "true_false" ? "true or false" : question.kind;
    return [question.text, kind, String(question.seconds ?? ""), ...places.map((n) => answers[n] ?? ""), key];
  });
  return [header, ...rows].map((row) => `${row.map(quoted).join(",")}\n`).join("");
}

/** @param {string} cell */
const quoted = (cell) => (/[",;\t\n]/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell);
