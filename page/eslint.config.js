import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import globals from "globals";

const MARKUP = ["innerHTML", "outerHTML", "insertAdjacentHTML"];
const message = "A stranger's text must never be read as markup.";

export default defineConfig({
  files: ["src/**/*.{js,jsx}"],
  extends: [js.configs.recommended],
  languageOptions: {
    ecmaVersion: 2022,
    globals: globals.browser,
    parserOptions: { ecmaFeatures: { jsx: true } },
  },
  rules: {
    eqeqeq: "error",
    "no-var": "error",
    "prefer-const": "error",
    "no-restricted-syntax": [
      "error",
      { selector: "JSXAttribute[name.name='dangerouslySetInnerHTML']", message },
    ],
    "no-restricted-properties": ["error", ...MARKUP.map((property) => ({ property, message }))],
  },
});
