// The ways to give an option a text: from a file, by pasting cells, or by typing. A refusal loses nothing.

import { useEffect, useState } from "preact/hooks";
import { useAttempt } from "../components/attempt.js";
import { usePage } from "../components/context.js";
import { FileInput, Form, Problem } from "../components/controls.jsx";
import { textOfFile } from "./files.js";

/**
 * It closes its dialog once the text is taken.
 * @param {{ name: string, text: string, onSet: (text: string) => Promise<unknown>, hint?: string }} props
 */
export function TextSources({ name, text, onSet, hint }) {
  const { store } = usePage();
  const [problem, attempt] = useAttempt();
  const [isTyping, setTyping] = useState(false);

  /** @param {string | Promise<string>} given */
  const take = (given) =>
    attempt(async () => {
      await onSet(await given);
      store.setDialog(null);
    });

  // Cells that are pasted outside a field are taken without being shown, since they may hold the answers.
  useEffect(() => {
    /** @param {ClipboardEvent} event */
    function takeCells({ target, clipboardData }) {
      const pasted = clipboardData?.getData("text/plain") ?? "";
      const isInField = target instanceof Element && target.matches("textarea, input:not([type=file])");
      if (!isInField && pasted.includes("\t")) take(pasted);
    }
    addEventListener("paste", takeCells);
    return () => removeEventListener("paste", takeCells);
  });

  return (
    <Form class="stack sources" onSubmit={(fields) => take(fields.text)}>
      <label class="button primary picker">
        Choose a file
        <FileInput onFile={(file) => take(textOfFile(store, file))} />
      </label>
      {hint && <small class="faint">{hint}</small>}
      {problem && <Problem>{problem}</Problem>}
      <details onToggle={(event) => event.currentTarget.open && setTyping(true)}>
        <summary>Or type it here{text && ", which shows all of it"}</summary>
        {isTyping && (
          <textarea
            key={text}
            name="text"
            rows={7}
            spellcheck={false}
            aria-label={name}
            defaultValue={text}
          />
        )}
        <div class="buttons">
          <button>Save</button>
        </div>
      </details>
    </Form>
  );
}
