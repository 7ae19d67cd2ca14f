// Looking through a quiz's questions, and editing them. The screen may be a projector, so no answer is drawn
// until the host asks for it. Even the order of the choices could give one away.

import { useState } from "preact/hooks";
import { useAttempt } from "../components/attempt.js";
import { usePage } from "../components/context.js";
import { Button, Dialog, Form, Problem, autofocus, classes } from "../components/controls.jsx";
import { MAX_ANSWERS, answersOf, asSheet } from "./sheet.js";
import { TextSources } from "./text.jsx";

/**
 * @import { Questions, QuizQuestion } from "../protocol.js"
 * @import { Store } from "../store.js"
 */

const KINDS = {
  one: "Pick one",
  any: "Pick any of several",
  all: "Tick all that are right",
  true_false: "True or false",
  typed: "Type the answer",
};
/** The reader tells the other kinds from the answers that are ticked. */
const KINDS_TO_CHOOSE = /** @type {const} */ (["one", "all", "typed"]);
const USUAL_ANSWERS = 4;
/** @type {QuizQuestion} */
const BLANK = { text: "", kind: "one", choices: [], right: [], seconds: null };
const HINT =
  "A workbook or CSV of your own, or one made for Kahoot, Blooket, Quizizz or Gimkit. " +
  "You can also copy its cells, and paste them now.";

/**
 * @param {Store} store
 * @param {string} text
 */
export const readQuestions = (store, text) => store.request({ action: "read_questions", text }, "questions");

/**
 * @param {object} props
 * @param {string} props.name
 * @param {{ text: string, quiz: Questions | null }} props.first What the option held when this was opened.
 * @param {(text: string) => Promise<unknown>} props.onSet
 */
export function QuestionsDialog({ name, first, onSet }) {
  const { store } = usePage();
  const [{ text, quiz }, setCurrent] = useState(first);
  const [showsAnswers, setShowsAnswers] = useState(false);
  const [editing, setEditing] = useState(/** @type {number | null} */ (null));
  const questions = quiz?.questions ?? [];

  /** @param {string} text */
  async function set(text) {
    const quiz = await readQuestions(store, text);
    await onSet(text);
    setCurrent({ text, quiz });
    setEditing(null);
  }

  /** @param {number} index */
  const editor = (index) => (
    <QuestionEditor
      question={questions[index] ?? BLANK}
      mayDelete={index < questions.length && questions.length > 1}
      onReplace={(...edited) =>
        set(asSheet([...questions.slice(0, index), ...edited, ...questions.slice(index + 1)]))
      }
      onCancel={() => setEditing(null)}
    />
  );

  return (
    <Dialog title="Questions">
      <TextSources name={name} text={text} onSet={set} hint={HINT} />
      <section class="stack quiz" aria-label="The questions">
        <div class="row">
          <b class="grow">{quiz?.summary}</b>
          <Button onClick={() => setShowsAnswers(!showsAnswers)}>
            {showsAnswers ? "Hide the answers" : "Show the answers"}
          </Button>
        </div>
        <small class="faint">{quiz?.notes.join(" ")}</small>
        <ol>
          {questions.map((question, index) => (
            <li key={index}>
              {index === editing ? (
                editor(index)
              ) : (
                <QuestionRow
                  number={index + 1}
                  question={question}
                  showsAnswers={showsAnswers}
                  onEdit={editing === null ? () => setEditing(index) : undefined}
                />
              )}
            </li>
          ))}
          {editing === questions.length && <li>{editor(editing)}</li>}
        </ol>
        {editing === null && <Button onClick={() => setEditing(questions.length)}>Add a question</Button>}
      </section>
    </Dialog>
  );
}

/** @param {{ number: number, question: QuizQuestion, showsAnswers: boolean, onEdit?: () => void }} props */
function QuestionRow({ number, question, showsAnswers, onEdit }) {
  const { text, kind, right, seconds } = question;
  return (
    <div class="row">
      <b class="faint place">{number}</b>
      <div class="grow">
        <p dir="auto">{text}</p>
        <small class="faint">{[KINDS[kind], seconds && `${seconds} s`].filter(Boolean).join(" · ")}</small>
        {showsAnswers && (
          <ul class="key">
            {answersOf(question).map((answer) => (
              <li key={answer} class={classes(right.includes(answer) && "right")}>
                {right.includes(answer) && "✓ "}
                <bdi>{answer}</bdi>
              </li>
            ))}
          </ul>
        )}
      </div>
      <Button class="quiet" aria-label={`Edit question ${number}`} disabled={!onEdit} onClick={onEdit}>
        Edit
      </Button>
    </div>
  );
}

/**
 * @param {object} props
 * @param {QuizQuestion} props.question
 * @param {boolean} props.mayDelete
 * @param {(...edited: QuizQuestion[]) => Promise<unknown>} props.onReplace With nothing, it deletes.
 * @param {() => void} props.onCancel
 */
function QuestionEditor({ question, mayDelete, onReplace, onCancel }) {
  const answers = answersOf(question);
  const [problem, attempt] = useAttempt();
  const [kind, setKind] = useState(KINDS_TO_CHOOSE.find((each) => each === question.kind) ?? "one");
  const [places, setPlaces] = useState(Math.max(answers.length, USUAL_ANSWERS));

  /** @param {Record<string, string>} fields */
  async function save(fields) {
    const given = [...Array(places).keys()].filter((place) => fields[`answer${place}`].trim());
    const texts = (/** @type {number[]} */ chosen) => chosen.map((place) => fields[`answer${place}`].trim());
    const right = texts(given.filter((place) => kind === "typed" || fields[`right${place}`]));
    if (!right.length) throw new Error(given.length ? "Tick the right answer." : "Write its answer.");
    const seconds = Number(fields.seconds) || null;
    await onReplace({ text: fields.text, kind, choices: texts(given), right, seconds }).catch((error) => {
      throw new Error(error.message.replace(/^Row \d+ of the questions/, "This question"));
    });
  }

  return (
    <Form class="stack editor" onSubmit={(fields) => attempt(() => save(fields))}>
      <textarea
        ref={autofocus}
        name="text"
        rows={2}
        dir="auto"
        aria-label="Question"
        placeholder="Question"
        defaultValue={question.text}
        required
      />
      <div class="row">
        <select
          aria-label="Kind"
          onChange={(event) => setKind(KINDS_TO_CHOOSE[event.currentTarget.selectedIndex])}
        >
          {KINDS_TO_CHOOSE.map((each) => (
            <option selected={each === kind}>{KINDS[each]}</option>
          ))}
        </select>
        <input
          name="seconds"
          type="number"
          min={0}
          step="any"
          aria-label="Its own time limit"
          placeholder="Seconds"
          defaultValue={String(question.seconds ?? "")}
        />
      </div>
      {Array.from({ length: places }, (_, place) => (
        <div key={place} class="row">
          <textarea
            name={`answer${place}`}
            rows={1}
            dir="auto"
            aria-label={`Answer ${place + 1}`}
            placeholder={kind === "typed" ? "An answer that counts" : `Answer ${place + 1}`}
            defaultValue={answers[place] ?? ""}
          />
          <label class="row" hidden={kind === "typed"}>
            <input
              type="checkbox"
              name={`right${place}`}
              aria-label={`Answer ${place + 1} is right`}
              defaultChecked={question.right.includes(answers[place])}
            />
            Right
          </label>
        </div>
      ))}
      {problem && <Problem>{problem}</Problem>}
      <div class="buttons">
        {places < MAX_ANSWERS && <Button onClick={() => setPlaces(places + 1)}>Add an answer</Button>}
        {mayDelete && (
          <Button class="danger" onClick={() => attempt(onReplace)}>
            Delete
          </Button>
        )}
        <Button onClick={onCancel}>Cancel</Button>
        <button class="primary">Save the question</button>
      </div>
    </Form>
  );
}
