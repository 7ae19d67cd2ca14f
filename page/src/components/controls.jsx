// The buttons, forms and dialogs from which every screen is made.

import { useLayoutEffect, useRef } from "preact/hooks";
import { copyShown } from "../clipboard.js";
import { Icon } from "./art.jsx";
import { usePage } from "./context.js";

/**
 * @import { ComponentChildren, ComponentProps, Ref, TargetedMouseEvent, TargetedSubmitEvent } from "preact"
 * @import { Command } from "../protocol.js"
 */

const SCROLLED_BACK_PIXELS = 40;
/** This is twice a name's limit, because a field counts an emoji as two. */
const MAX_NAME_UNITS = 48;

/**
 * Joins class names, and leaves out those whose condition was false.
 * @param {unknown[]} names
 */
export const classes = (...names) => names.filter(Boolean).join(" ") || undefined;

/**
 * A ref whose element takes the keyboard when it first appears.
 * @param {HTMLElement | null} element
 */
export const autofocus = (element) => void queueMicrotask(() => element?.focus());

/**
 * A button that does not submit the form that it is in.
 * @param {ComponentProps<"button">} props
 */
export const Button = (props) => <button type="button" {...props} />;

/**
 * Sends a command, and closes the dialog that it is in unless it `staysOpen`.
 * @param {Omit<ComponentProps<"button">, "command"> & { command: Command, staysOpen?: boolean }} props
 */
export function CommandButton({ command, staysOpen, ...props }) {
  const { store } = usePage();
  /** @param {MouseEvent} event */
  function send({ detail: clicks }) {
    // The second half of a double click would undo the first, or land on the button that took its place.
    if (clicks > 1) return;
    if (staysOpen) store.send(command);
    else store.sendAndCloseDialog(command);
  }
  return <Button {...props} onClick={send} />;
}

/** @param {ComponentProps<"input">} props */
export const NameInput = (props) => (
  <input
    name="name"
    required
    pattern=".*\S.*"
    maxLength={MAX_NAME_UNITS}
    dir="auto"
    autocomplete="nickname"
    enterkeyhint="go"
    spellcheck={false}
    {...props}
  />
);

/** @param {{ inputRef?: Ref<HTMLInputElement>, defaultValue?: string }} props */
export const CodeInput = ({ inputRef, defaultValue }) => (
  <input
    ref={inputRef}
    name="code"
    defaultValue={defaultValue}
    required
    placeholder="K7MQ-4XPD"
    autocomplete="off"
    autocapitalize="characters"
    spellcheck={false}
  />
);

/**
 * It is not drawn, so the label around it serves as its button.
 * @param {{ accept?: string, onFile: (file: File) => Promise<unknown> }} props
 */
export function FileInput({ accept, onFile }) {
  /** @param {{ currentTarget: HTMLInputElement }} event */
  async function take({ currentTarget: picker }) {
    const [file] = picker.files ?? [];
    if (file) await onFile(file);
    picker.value = ""; // The same file can then be chosen again, once it is mended.
  }
  return <input class="unseen" type="file" accept={accept} onChange={take} />;
}

/**
 * A form that hands over its named fields, and does not load another page.
 * @param {{ class?: string, onSubmit: (fields: Record<string, string>) => void, children: ComponentChildren }} props
 */
export function Form({ onSubmit, ...props }) {
  /** @param {TargetedSubmitEvent<HTMLFormElement>} event */
  function submit(event) {
    event.preventDefault();
    onSubmit(/** @type {Record<string, string>} */ (Object.fromEntries(new FormData(event.currentTarget))));
  }
  return <form {...props} onSubmit={submit} />;
}

/**
 * Copies `text`, or on a phone shares it if it is a link. The element just before this one must show the same
 * text, because a page on plain HTTP can only copy what is selected.
 * @param {{ text: string, label?: string }} props
 */
export function CopyButton({ text, label = "Copy the command" }) {
  const { store } = usePage();
  const isLink = text.startsWith("http");
  if (isLink && "share" in navigator && matchMedia("(hover: none)").matches) {
    return <Button onClick={() => navigator.share({ url: text }).catch(() => {})}>Share the link</Button>;
  }
  /** @param {TargetedMouseEvent<HTMLButtonElement>} event */
  async function copy({ currentTarget }) {
    const copied = await copyShown(currentTarget.previousElementSibling ?? currentTarget, text);
    store.showToast(copied ? "Copied." : "It is selected, for you to copy.");
  }
  return <Button onClick={copy}>{isLink ? "Copy the link" : label}</Button>;
}

/**
 * The frame of every dialog. To open one, give `store.setDialog` a component that draws this.
 * @param {{ title: string, children: ComponentChildren }} props
 */
export function Dialog({ title, children }) {
  const { store } = usePage();
  const dialog = useRef(/** @type {HTMLDialogElement | null} */ (null));
  const close = () => dialog.current?.close();
  useLayoutEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog
      ref={dialog}
      aria-label={title}
      onClose={() => store.setDialog(null)}
      onClick={(event) => event.target === event.currentTarget && close()}
    >
      <div class="stack">
        <div class="row">
          <h2 class="clip">{title}</h2>
          <Button class="quiet" aria-label="Close" onClick={close}>
            <Icon name="close" />
          </Button>
        </div>
        {store.ui.toast && <Problem>{store.ui.toast}</Problem>}
        {children}
      </div>
    </dialog>
  );
}

/** @param {{ children: ComponentChildren }} props */
export const Problem = ({ children }) => (
  <p class="problem" role="alert">
    {children}
  </p>
);

/**
 * A list of lines that keeps its newest in view, unless its reader has scrolled back.
 * @param {{ class?: string, label: string, children: ComponentChildren }} props
 */
export function ScrollingLog({ label, ...props }) {
  const log = useRef(/** @type {HTMLDivElement | null} */ (null));
  const scrolledBack = useRef(false);
  useLayoutEffect(() => {
    if (log.current && !scrolledBack.current) log.current.scrollTop = log.current.scrollHeight;
  });
  /** @param {{ currentTarget: Element }} event */
  function onScroll({ currentTarget: { scrollHeight, scrollTop, clientHeight } }) {
    scrolledBack.current = scrollHeight - scrollTop - clientHeight > SCROLLED_BACK_PIXELS;
  }
  return <div {...props} ref={log} role="log" aria-label={label} tabIndex={0} onScroll={onScroll} />;
}
