import js from "@eslint/js";
import { defineConfig, globalIgnores } from "eslint/config";
import globals from "globals";

const MARKUP = ["innerHTML", "outerHTML", "insertAdjacentHTML"];

export default defineConfig(globalIgnores([".venv", "bench", "tests"]), {
  files: ["matchmaker/web/**/*.js"],
  extends: [js.configs.recommended],
  languageOptions: { ecmaVersion: 2022, globals: globals.browser },
  rules: {
    eqeqeq: "error",
    "no-var": "error",
    "prefer-const": "error",
    "no-restricted-properties": [
      "error",
      ...MARKUP.map((property) => ({ property, message: "A stranger's text must never be read as markup." })),
    ],
  },
});
