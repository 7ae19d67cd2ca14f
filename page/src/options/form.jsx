// A game's options, with a control for each. It needs no room, so it also serves before one is opened.

import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { usePage } from "../components/context.js";
import { Button, Dialog } from "../components/controls.jsx";
import { counted } from "../wording.js";
import { QuestionsDialog, readQuestions } from "./questions.jsx";
import { TextSources } from "./text.jsx";
import "./options.css";

/**
 * @import { Option, Questions } from "../protocol.js"
 * @typedef {(name: string, value: Option) => Promise<unknown>} SetOption It rejects a text that is refused.
 */

/** @param {string} name */
const optionLabel = (name) => name.replaceAll("_", " ").replace(/^./, (first) => first.toUpperCase());

/**
 * @param {object} props
 * @param {Record<string, Option>} props.options
 * @param {string | null} [props.questionsOption] The name of the option that holds questions.
 * @param {boolean} [props.onShow] Whether others watch this screen, so that even a short text is hidden.
 * @param {SetOption} props.onSet
 */
export function OptionsForm({ options, questionsOption, onShow, onSet }) {
  if (!Object.keys(options).length) return null;
  return (
    <section class="card options" aria-label="Options">
      {Object.entries(options).map(([name, value]) => {
        const set = (/** @type {Option} */ value) => onSet(name, value);
        if (typeof value !== "string")
          return <PlainOption key={name} name={name} value={value} onSet={set} />;
        const props = { name, text: value, onSet: set };
        if (name === questionsOption) return <QuestionsOption key={name} {...props} />;
        return <TextOption key={name} {...props} onShow={onShow} />;
      })}
    </section>
  );
}

/** @param {{ name: string, value: number | boolean, onSet: (value: Option) => void }} props */
function PlainOption({ name, value, onSet }) {
  return (
    <label class="row">
      <span class="grow">{optionLabel(name)}</span>
      {typeof value === "boolean" ? (
        <input type="checkbox" checked={value} onChange={(event) => onSet(event.currentTarget.checked)} />
      ) : (
        <NumberField value={value} onChange={onSet} />
      )}
    </label>
  );
}

/** @param {{ value: number, onChange: (typed: string) => void }} props */
function NumberField({ value, onChange }) {
  const field = useRef(/** @type {HTMLInputElement | null} */ (null));
  // Unless it is being typed in, the field shows what the room holds, so a refused number does not stay.
  useLayoutEffect(() => {
    if (field.current && field.current !== document.activeElement) field.current.value = String(value);
  });
  return (
    <input ref={field} type="number" step="any" onChange={(event) => onChange(event.currentTarget.value)} />
  );
}

/** @typedef {{ name: string, text: string, onSet: (text: string) => Promise<unknown> }} TextProps */

/** @param {TextProps & { onShow?: boolean }} props */
function TextOption({ name, text, onShow, onSet }) {
  const { store } = usePage();
  const dialog = (
    <Dialog title={optionLabel(name)}>
      <TextSources name={name} text={text} onSet={onSet} />
    </Dialog>
  );
  const lines = text.trim().split("\n").length;
  let summary = lines > 1 || onShow ? counted(lines, "line") : text;
  if (!text.trim()) summary = "not set";
  return <TextRow name={name} summary={summary} onChange={() => store.setDialog(dialog)} />;
}

/** @param {TextProps} props */
function QuestionsOption({ name, text, onSet }) {
  const { store } = usePage();
  const [quiz, setQuiz] = useState(/** @type {Questions | null} */ (null));
  useEffect(() => void readQuestions(store, text).then(setQuiz, () => setQuiz(null)), [store, text]);
  const open = () => store.setDialog(<QuestionsDialog name={name} first={{ text, quiz }} onSet={onSet} />);
  return (
    <>
      <TextRow name={name} summary={quiz ? counted(quiz.questions.length, "question") : ""} onChange={open} />
      {quiz && <small class="faint reading">{quiz.notes.join(" ")}</small>}
    </>
  );
}

/** @param {{ name: string, summary: string, onChange: () => void }} props */
const TextRow = ({ name, summary, onChange }) => (
  <div class="row">
    <span class="grow">{optionLabel(name)}</span>
    <span class="faint clip value">{summary}</span>
    <Button aria-label={`Change ${name}`} onClick={onChange}>
      Change
    </Button>
  </div>
);
