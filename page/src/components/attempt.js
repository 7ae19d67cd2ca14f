// Runs something that may be refused, and keeps the reason on show until the next try.

import { useState } from "preact/hooks";

/** @returns {[problem: string, attempt: (work: () => Promise<unknown>) => Promise<void>]} */
export function useAttempt() {
  const [problem, setProblem] = useState("");
  /** @param {() => Promise<unknown>} work */
  async function attempt(work) {
    setProblem("");
    await work().catch((error) => setProblem(error.message));
  }
  return [problem, attempt];
}
